import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { excerpt } from "../../domain/events/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import type { Needs } from "../../store/needs.js";
import { type PortalLink, reachesCustomer, reachesInvoice, readSummary } from "../../store/portal/index.js";
import type { App } from "./app.js";
import { type InTurn, takingTurns } from "./in-turn.js";
import { PORTAL_ROUTES, type PortalRoute } from "./portal-routes.js";

type Runtime = Needs<"catalogs" | "clock" | "db">;

const MAX_WAITING = 30;

/**
 * Holds a link's token to its own customer on the routes that it may call. A customer's requests take turns, the slow
 * ones apart, so that no holder of a link can take the connections from everyone else.
 */
export function guardPortal(app: App, runtime: Runtime): void {
  const queues = new Map<string, { readonly inTurn: InTurn; waiting: number }>();
  async function queued<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const queue = queues.get(key) ?? { inTurn: takingTurns(), waiting: 0 };
    if (queue.waiting >= MAX_WAITING) {
      throw new MeterlineError("tooManyRequests", `A customer's links have at most ${MAX_WAITING} requests waiting`);
    }
    queues.set(key, queue);
    queue.waiting += 1;
    try {
      return await queue.inTurn(work);
    } finally {
      if (--queue.waiting === 0) queues.delete(key);
    }
  }

  app.addHook("onRoute", (route) => {
    const { method, url, handler } = route;
    const rule = PORTAL_ROUTES[`${method} ${url}`];
    if (rule === undefined) return;
    route.handler = async function (this: FastifyInstance, request: FastifyRequest, reply: FastifyReply) {
      const { portalLink: link } = request;
      if (link === undefined) return handler.call(this, request, reply);
      reply.header("cache-control", "no-store");
      const answer = await queued(`${/\/(series|pdf|ubl)$/.test(url)} ${link.customer}`, async () => {
        if (reply.raw.destroyed) throw new MeterlineError("invalidRequest", "The caller has left");
        await checkReach(runtime, link, rule, request);
        return handler.call(this, request, reply);
      });
      return rule.show ? rule.show(answer as Record<string, unknown>, link.customer) : answer;
    };
  });
}

/** What is out of reach gets the same answer whether or not it exists. */
async function checkReach(
  runtime: Runtime,
  link: PortalLink,
  rule: PortalRoute,
  request: FastifyRequest,
): Promise<void> {
  const { id } = request.params as { id: string };
  const query = request.query as { customer?: string; groupBy?: string[]; where?: object };
  const given = [...new URLSearchParams(/\?(.*)/s.exec(request.url)?.[1]).keys()];
  const other = given.find((name) => !rule.query?.includes(name.replace(/\[.*/s, "")));
  if (other !== undefined) throw new MeterlineError("forbidden", `A portal link cannot give ${excerpt(other)}`);

  if (rule.subject === "query") query.customer ??= link.customer;
  const reaches =
    rule.subject === "invoice"
      ? reachesInvoice(runtime.db, link, id)
      : reachesCustomer(runtime.db, link, rule.subject === "query" ? (query.customer as string) : id);
  if (!(await reaches)) throw new MeterlineError("forbidden", "A portal link reaches only its own customer's data");

  // An event's other properties may be the operator's own, such as what a provider charged.
  const asked = [...(query.groupBy ?? []), ...Object.keys(query.where ?? {})];
  if (asked.length === 0) return;
  const { meter } = query as { meter?: string };
  const { meters } = await readSummary(runtime, id);
  const own = meters.filter((each) => each.meter === (meter ?? each.meter));
  const isOnInvoices = (name: string): boolean =>
    own.length > 0 && own.every(({ dimensions }) => dimensions.includes(name));
  const hidden = asked.find((name) => !link.dimensions.includes(name) && !isOnInvoices(name));
  if (hidden !== undefined)
    throw new MeterlineError("forbidden", `This link does not show the property ${excerpt(hidden)}`);
}

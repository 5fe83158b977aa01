import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { excerpt } from "../../domain/events/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import type { Needs } from "../../store/needs.js";
import { type PortalLink, reachesCustomer, reachesInvoice } from "../../store/portal/index.js";
import type { App } from "./app.js";
import { type InTurn, takingTurns } from "./in-turn.js";
import { PORTAL_ROUTES, type PortalRoute } from "./portal-routes.js";

type Runtime = Needs<"db">;

const MAX_WAITING = 30;
/** Of all links together. It is fewer than the connections for snapshots, which the operator's reads need too. */
const MAX_SLOW_AT_ONCE = 3;

/**
 * Holds a link's token to its own customer on the routes that it may call. A customer's requests take turns, the slow
 * ones apart, so that no holder of a link can take the connections from everyone else.
 */
export function guardPortal(app: App, runtime: Runtime): void {
  const queues = new Map<string, { readonly inTurn: InTurn; waiting: number }>();
  const inSlowTurn = takingTurns(MAX_SLOW_AT_ONCE);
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
    const isSlow = /\/(series|pdf|ubl)$/.test(url);
    route.handler = async function (this: FastifyInstance, request: FastifyRequest, reply: FastifyReply) {
      const { portalLink: link } = request;
      if (link === undefined) return handler.call(this, request, reply);
      reply.header("cache-control", "no-store");
      const work = async (): Promise<unknown> => {
        if (reply.raw.destroyed) throw new MeterlineError("invalidRequest", "The caller has left");
        await checkReach(runtime, link, rule, request);
        return handler.call(this, request, reply);
      };
      const answer = await queued(`${isSlow} ${link.customer}`, isSlow ? () => inSlowTurn(work) : work);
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
  const query = request.query as { customer?: string };
  const given = [...new URLSearchParams(/\?(.*)/s.exec(request.url)?.[1]).keys()];
  const other = given.find((name) => !rule.query?.includes(name.replace(/\[.*/s, "")));
  if (other !== undefined) throw new MeterlineError("forbidden", `A portal link cannot give ${excerpt(other)}`);

  if (rule.subject === "query") query.customer ??= link.customer;
  const reaches =
    rule.subject === "invoice"
      ? reachesInvoice(runtime.db, link, id)
      : reachesCustomer(runtime.db, link, rule.subject === "query" ? (query.customer as string) : id);
  if (!(await reaches)) throw new MeterlineError("forbidden", "A portal link reaches only its own customer's data");
}

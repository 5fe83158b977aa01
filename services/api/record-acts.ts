import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { type Actor, asAct, newAct, noteAct } from "../../store/acts/index.js";
import type { Needs } from "../../store/needs.js";
import { ACTIONS } from "./actions.js";
import type { App } from "./app.js";

/**
 * Makes an act of each request that may change something. An admin route that has no name in `ACTIONS` is recorded under
 * its method and path. Its routes must be given an `acting` database.
 */
export function recordActs(
  app: App,
  { db, clock, environment }: Needs<"clock" | "db" | "environment">,
  actorOf: (request: FastifyRequest) => Promise<Actor>,
): void {
  app.addHook("onRoute", (route) => {
    const { method, url, config, handler } = route;
    const name = `${method} ${url}`;
    const mayWrite = (config?.scope ?? "admin") === "admin" && config?.awaitsLedger !== false;
    if (method === "GET" || method === "HEAD" || !(mayWrite || name in ACTIONS)) return;
    const action = ACTIONS[name] ?? name;
    route.handler = async function (this: FastifyInstance, request: FastifyRequest, reply: FastifyReply) {
      const act = newAct(await actorOf(request), action, clock.nowUs());
      if (!action.startsWith("books.")) return asAct(act, () => handler.call(this, request, reply));
      // A repair writes again what others did, so it is recorded by what was asked and answered.
      const answer = await handler.call(this, request, reply);
      const query = new URLSearchParams(request.url.split("?")[1]);
      const asked = { ...Object.fromEntries(query), ...(request.sentBody as object) };
      await noteAct(db, act, "books", environment.key, { asked, answer });
      return answer;
    };
  });
}

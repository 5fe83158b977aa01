import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { type Thawer, thawing } from "../../store/archive/index.js";
import type { App } from "./app.js";

/** A request waits for its thaw, and what comes back takes room in history. */
const MAX_THAWED_ROWS = 1_000_000;

/** A route that meets archived history is run again once that is thawed. A client would repeat it after a 503 too. */
export function thawArchived(app: App, runtime: Thawer): void {
  app.addHook("onRoute", (route) => {
    const { handler } = route;
    route.handler = function (this: FastifyInstance, request: FastifyRequest, reply: FastifyReply) {
      const run = (): unknown => handler.call(this, request, reply);
      return thawing(runtime, async () => run(), MAX_THAWED_ROWS);
    };
  });
}

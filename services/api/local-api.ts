import { Readable } from "node:stream";
import type { InjectOptions } from "fastify";
import { acting, localActor } from "../../store/acts/index.js";
import type { Runtime } from "../runtime/index.js";
import { createApp } from "./app.js";
import { nameCustomers } from "./name-customers.js";
import { recordActs } from "./record-acts.js";
import { ROUTES } from "./routes/index.js";
import { thawArchived } from "./thaw-archived.js";

export interface LocalApi {
  /** Rejects with the very error that a route threw: its caller has no server's log to look in. */
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

/**
 * The routes, for the process that opened the runtime. Nothing listens, and any key is an admin's, since the caller
 * holds the database. The caller publishes the ledger.
 */
export async function openLocalApi(runtime: Runtime): Promise<LocalApi> {
  const thrown = new WeakMap<object, unknown>();
  const app = await createApp(runtime.logger, { scopesOf: async () => ["admin"] }, (error, request, reply) => {
    thrown.set(request.raw, error);
    reply.code(500).send();
  });
  nameCustomers(app, runtime.db);
  recordActs(app, runtime, async () => localActor());
  thawArchived(app, runtime);
  for (const add of ROUTES) await add(app, { ...runtime, db: acting(runtime.db) });
  return {
    async fetch(request: Request): Promise<Response> {
      const { pathname, search } = new URL(request.url);
      // An export can be larger than the memory.
      const payloadAsStream = request.method === "GET";
      const { raw, rawPayload, statusCode, stream } = await app.inject({
        payloadAsStream,
        method: request.method as InjectOptions["method"],
        url: pathname + search,
        headers: Object.fromEntries(request.headers),
        payload: request.body ? Buffer.from(await request.arrayBuffer()) : undefined,
      });
      const error = thrown.get(raw.res.req);
      // From a `fetch`, these two would mean a fault of the network or of the answer.
      if (error instanceof TypeError || error instanceof SyntaxError) throw new Error(error.message, { cause: error });
      if (error !== undefined) throw error;
      if (payloadAsStream) return new Response(Readable.toWeb(stream()) as ReadableStream, { status: statusCode });
      return new Response(rawPayload.length > 0 ? new Uint8Array(rawPayload) : null, { status: statusCode });
    },
    close: () => app.close(),
  };
}

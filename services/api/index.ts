import fastify from "fastify";
import { readLag } from "../../store/lag.js";
import type { Role } from "../../store/role.js";
import type { Runtime } from "../../store/runtime.js";

export interface ApiOptions {
  readonly host: string;
  readonly port: number;
  /** For a process without the api role, which serves only health and metrics. */
  readonly operationsOnly: boolean;
}

export interface Api extends Role {
  readonly url: string;
}

export async function startApi(runtime: Runtime, { host, port }: ApiOptions): Promise<Api> {
  const app = fastify();
  app.get("/health", async () => {
    const { lag, lanes } = await readLag(runtime);
    return { status: lanes.some((lane) => lane.stopped !== null) ? "stopped" : "ok", lag };
  });
  const url = await app.listen({ host, port });
  return { url, stop: () => app.close() };
}

import { codeOf, MeterlineError } from "../../domain/values/index.js";
import { createFirstKey } from "../../store/access/index.js";
import { acting } from "../../store/acts/index.js";
import { admitToken } from "../../store/portal/index.js";
import type { Role, Runtime } from "../runtime/index.js";
import { createApp } from "./app.js";
import { awaitLedger } from "./await-ledger.js";
import { callerOf } from "./caller.js";
import { guardPortal } from "./guard-portal.js";
import { startKeyRing } from "./key-ring.js";
import { nameCustomers } from "./name-customers.js";
import { recordActs } from "./record-acts.js";
import { routeDatabases } from "./route-databases.js";
import { OPERATIONS_ROUTES, ROUTES } from "./routes/index.js";
import { thawArchived } from "./thaw-archived.js";

export { type LocalApi, openLocalApi } from "./local-api.js";
export { openApiDocument } from "./openapi-document.js";

export interface ApiOptions {
  readonly host: string;
  readonly port: number;
  /** For a process without the api role, which serves only health and metrics. */
  readonly operationsOnly: boolean;
}

export interface Api extends Role {
  readonly url: string;
  /** The admin key that this start made, because the environment had no key. It cannot be read again. */
  readonly firstKey: string | undefined;
}

export async function startApi(runtime: Runtime, { host, port, operationsOnly }: ApiOptions): Promise<Api> {
  const keys = startKeyRing(runtime);
  const dbFor = routeDatabases(runtime.db);
  const portal = { ...runtime, db: dbFor(guardPortal) };
  const app = await createApp(runtime.logger, { ...keys, admitToken: (token) => admitToken(portal, token) });
  recordActs(app, runtime, (request) => callerOf(runtime, request));
  guardPortal(app, portal);
  thawArchived(app, runtime);
  nameCustomers(app, runtime.db);
  awaitLedger(app, runtime);
  async function stop(): Promise<void> {
    await app.close();
    await keys.stop();
  }
  try {
    for (const add of operationsOnly ? OPERATIONS_ROUTES : ROUTES)
      await add(app, { ...runtime, db: acting(dbFor(add)) });
    const url = await app.listen({ host, port });
    // Only once it listens: a start that fails must not use up the one showing of the key.
    const needsKey = !operationsOnly && runtime.config.adminKey === undefined;
    return { url, firstKey: needsKey ? (await createFirstKey(runtime))?.key : undefined, stop };
  } catch (error) {
    await stop();
    if (codeOf(error) !== "EADDRINUSE") throw error;
    throw new MeterlineError(
      "portInUse",
      `Port ${port} is in use. Stop what listens on it, or choose another with --port`,
    );
  }
}

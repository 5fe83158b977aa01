import type { Catalog } from "../../domain/catalog/index.js";
import { codeOf, MeterlineError, messageOf } from "../../domain/values/index.js";
import type { RoleName, WorkerRole } from "../../infra/config/roles.js";
import { isFatal } from "../../infra/fatal.js";
import { backoffMs } from "../../infra/retry.js";
import { acting, asAct, localActor, newAct } from "../../store/acts/index.js";
import { serveCatalog } from "../../store/catalog/index.js";
import type { Needs } from "../../store/needs.js";
import { readHalt } from "../../store/recovery/index.js";
import { prepareEnvironment, type Role, type Runtime, repeat, together, watchEnds } from "../runtime/index.js";
import { startRoleThread } from "./role-thread.js";
import { startGuardedRoles } from "./roles.js";

export { startGuardedRoles, startRoles } from "./roles.js";

export interface ServeOptions {
  readonly roles: readonly RoleName[];
  readonly host: string;
  /** Where it is undefined, nothing listens. */
  readonly port: number | undefined;
  readonly catalog?: Catalog;
  /** Gives up waiting for the database and the broker, by throwing its reason. */
  readonly signal?: AbortSignal;
}

export interface Server extends Role {
  readonly url: string | undefined;
  /** The admin key that this start made, for the caller to show. */
  readonly firstKey: string | undefined;
}

const HALT_CHECK_MS = 1000;

/** Deployed, each of these gets a thread, so that one process uses several cores and the API stays responsive. */
const THREADS: readonly (readonly WorkerRole[])[] = [["rater"], ["event-sink", "fact-sink", "replay"]];

/** Prepares the environment, applies the catalog and starts the roles. The caller closes the runtime after `stop`. */
export async function serve(runtime: Runtime, options: ServeOptions): Promise<Server> {
  const { config, logger } = runtime;
  const { roles, host, port, catalog } = options;
  let unapplied = catalog;
  /** In a halt the file waits, and the server starts without it, so that events are accepted. */
  async function applyFile(): Promise<void> {
    if (!unapplied || (await readHalt(runtime.db)).halt) return;
    const file = unapplied;
    const act = newAct(localActor(), "catalog.apply", runtime.clock.nowUs());
    const applied = await asAct(act, () => serveCatalog({ ...runtime, db: acting(runtime.db) }, file));
    unapplied = undefined;
    if (applied) logger.info(applied, "The catalog is applied");
    else logger.info("The catalog file is unchanged, so the current version stays");
  }
  await whenReachable(runtime, options.signal, () => prepareEnvironment(runtime).then(applyFile));

  const workers = roles.filter((name) => name !== "api");
  const threads =
    config.storage.mode === "deployed" ? THREADS.map((names) => workers.filter((name) => names.includes(name))) : [];
  const api =
    port === undefined
      ? undefined
      : await (await import("../api/index.js")).startApi(runtime, {
          host,
          port,
          operationsOnly: !roles.includes("api"),
        });
  const parts = await Promise.all([
    ...threads.filter((names) => names.length > 0).map((names) => startRoleThread({ config, roles: names })),
    startGuardedRoles(
      runtime,
      workers.filter((name) => !threads.flat().includes(name)),
    ),
  ]);
  // The embedded log is stored with its readers' positions, so it cannot lose its end.
  if (config.storage.mode === "deployed") parts.push(watchEnds(runtime));
  if (unapplied) parts.push(repeat(runtime, "apply the catalog file", HALT_CHECK_MS, applyFile));
  logger.info(
    { url: api?.url, roles, mode: config.storage.mode, environment: config.environmentKey },
    "Meterline is running",
  );
  return {
    url: api?.url,
    firstKey: api?.firstKey,
    async stop(): Promise<void> {
      await api?.stop();
      await together(...parts).stop();
    },
  };
}

/** Servers that are still starting are waited for. A refusal, which waiting cannot mend, is thrown. */
async function whenReachable(
  { logger, clock }: Needs<"clock" | "logger">,
  signal: AbortSignal | undefined,
  work: () => Promise<void>,
): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (isRefusal(error)) throw error;
      logger.warn(`Waiting for the database and the broker: ${messageOf(error)}`);
      await clock.sleep(backoffMs(attempt + 3), signal);
      signal?.throwIfAborted();
    }
  }
}

const OWN_REFUSALS = ["invalidCatalog", "invalidSubscription", "logRefused", "newerSchema", "unsafeTopic"];
/** The SQLSTATE class of a statement that this server or schema cannot run. */
const POSTGRES_REFUSALS = /^42...$/;

function isRefusal(error: unknown): boolean {
  if (isFatal(error)) return true;
  if (error instanceof MeterlineError) return OWN_REFUSALS.includes(error.code);
  return POSTGRES_REFUSALS.test(String(codeOf(error)));
}

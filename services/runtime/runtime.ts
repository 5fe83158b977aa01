import type { Logger } from "pino";
import { messageOf } from "../../domain/values/index.js";
import { withClickHouse } from "../../infra/clickhouse/with-clickhouse.js";
import { type Clock, systemClock } from "../../infra/clock.js";
import { openRegistry } from "../../infra/codecs/registry.js";
import type { Config } from "../../infra/config/config.js";
import { type Environment, environmentNamed } from "../../infra/config/environment.js";
import type { Database } from "../../infra/db/database.js";
import { migrate } from "../../infra/db/migrate.js";
import type { Log } from "../../infra/log/log.js";
import { CatalogCache } from "../../store/catalog/index.js";
import { upgradeCycles } from "../../store/cycles/index.js";
import { chooseHistory, clickHouseSchema } from "../../store/history/index.js";
import { ensureLanes, prepareTopic, prepareTopics } from "../../store/lanes/index.js";
import { installLedger, publishLedger } from "../../store/ledger/index.js";
import { MIGRATIONS } from "../../store/migrations/index.js";
import type { Facilities } from "../../store/needs.js";
import { detectRestore, readHalt, rebasedLog } from "../../store/recovery/index.js";

/** Everything that a role is given. */
export interface Runtime extends Facilities {
  close(): Promise<void>;
}

/** A deployed runtime connects on first use, so it opens while its servers are down. */
export async function openRuntime(config: Config, logger: Logger, clock: Clock = systemClock): Promise<Runtime> {
  const environment = environmentNamed(config.environmentKey);
  const registry = config.registryUrl === undefined ? undefined : openRegistry(config.registryUrl);
  const { db: books, log } = await openStorage(config, environment, logger);
  const db = await reachingHistory(books, config, logger);
  async function close(): Promise<void> {
    await log.close();
    await db.close();
  }
  return { config, environment, db, log, registry, catalogs: new CatalogCache(), clock, logger, close };
}

async function reachingHistory(
  db: Database,
  { clickhouse, idleTransactionMs }: Config,
  logger: Logger,
): Promise<Database> {
  if (clickhouse === undefined) return db;
  const { openClickHouse } = await import("../../infra/clickhouse/open-clickhouse.js");
  return withClickHouse(
    db,
    openClickHouse(clickhouse, clickHouseSchema(clickhouse.cluster), logger),
    idleTransactionMs,
  );
}

/** Each mode loads only its own drivers. */
async function openStorage(
  config: Config,
  { schema, usageTopic }: Environment,
  logger: Logger,
): Promise<{ db: Database; log: Log }> {
  const { storage, idleTransactionMs } = config;
  if (storage.mode === "deployed") {
    const { openPostgres } = await import("../../infra/db/postgres.js");
    const { openKafkaLog } = await import("../../infra/log/kafka/kafka-log.js");
    const db = openPostgres({ url: storage.databaseUrl, schema, idleTransactionMs }, logger);
    return { db, log: rebasedLog(await openKafkaLog(storage.kafka, logger), db, usageTopic) };
  }
  const { openPglite } = await import("../../infra/db/pglite.js");
  const { openEmbeddedLog } = await import("../../infra/log/embedded/embedded-log.js");
  const db = await openPglite({ dataDir: storage.dataDir, schema });
  return { db, log: await openEmbeddedLog(db, logger) };
}

/** Migrates the database and creates what is missing of the topics. Returns the migrations that it ran. */
export async function prepareEnvironment(runtime: Runtime): Promise<string[]> {
  const { db, log, environment, config, logger } = runtime;
  const migrated = await migrate(db, MIGRATIONS);
  await prepareTopics(runtime);
  await ensureLanes(db, await log.describe(environment.usageTopic));
  await chooseHistory(runtime);
  // Embedded, the log is in the database, and is backed up with it.
  if (config.storage.mode === "deployed") {
    await prepareTopic(runtime, environment.ledgerTopic, 1);
    await installLedger(db);
  }
  // Before this process can write. It starts all the same: commands must run in a halt, and the roles check again.
  const warn = (error: unknown): void => logger.warn(messageOf(error));
  await detectRestore(runtime).catch(warn);
  if ((await readHalt(db)).halt) return migrated;
  await upgradeCycles(runtime);
  await publishLedger(runtime).catch(warn);
  return migrated;
}

import type { Kysely } from "kysely";
import { compileCatalog, readCatalog } from "../../../domain/catalog/index.js";
import { type Json, MeterlineError } from "../../../domain/values/index.js";
import { CatalogLog } from "./catalog-log.js";
import { ClickHouseConnection, type ClickHouseLike } from "./clickhouse-connection.js";
import { ClickHouseStore } from "./clickhouse-store.js";
import { DIALECTS } from "./dialects.js";
import type { EventLog } from "./event-log.js";
import type { EventStore } from "./event-store.js";
import { MemoryStore } from "./memory-store.js";
import type { SubscriptionLookup } from "./schedules.js";
import { SqlStore } from "./sql-store.js";

export interface EventLogOptions {
  /** The text of a catalog, in YAML or JSON, or the same as an object. */
  readonly catalog: string | object;
  /** Your Kysely instance, which stays yours to close. With neither this nor `clickhouse`, the log is kept in memory. */
  readonly db?: { readonly isTransaction: boolean; withoutPlugins(): unknown };
  /** Required with `db`. MariaDB is `mysql`. */
  readonly dialect?: "postgres" | "mysql" | "sqlite";
  /** A URL, or your own client of `@clickhouse/client`, which stays yours to close. A `db` then keeps only the leases. */
  readonly clickhouse?: string | ClickHouseLike;
  /** The tables are PREFIX_events, PREFIX_readings, PREFIX_catalogs and PREFIX_leases. By default, `meterline`. */
  readonly tablePrefix?: string;
  /** For subscriptions that you keep outside the catalog. */
  readonly subscriptions?: SubscriptionLookup;
  /** It dates a new catalog, and tells when a lease has gone silent. */
  readonly clock?: { nowUs(): number };
}

/** Postgres cuts a name at 63 bytes, and MySQL's table names may or may not mind their case. */
const TABLE_PREFIX = /^([a-z_][a-z\d_]{0,62}\.)?[a-z_][a-z\d_]{0,39}$/;

export function createEventLog(options: EventLogOptions): EventLog {
  const { catalog, subscriptions, clock = { nowUs: () => Date.now() * 1000 } } = options;
  const compiled = typeof catalog === "string" ? readCatalog(catalog) : compileCatalog(catalog as Json);
  return new CatalogLog(compiled, openStore(options), subscriptions, clock);
}

function openStore(options: EventLogOptions): EventStore {
  const { clickhouse, tablePrefix = "meterline" } = options;
  // An option that is undefined by mistake must not become a log that forgets.
  const hasDb = "db" in options || options.dialect !== undefined;
  if (!hasDb && !("clickhouse" in options)) return new MemoryStore();
  if (!TABLE_PREFIX.test(tablePrefix)) {
    throw invalid("tablePrefix must be at most 40 small letters, digits and underscores, after an optional `schema.`");
  }
  if (!("clickhouse" in options)) return openSql(options, tablePrefix);
  if (!isClickHouse(clickhouse))
    throw invalid("clickhouse must be an http or https URL, or a client of @clickhouse/client");
  const leases = hasDb ? openSql(options, tablePrefix) : undefined;
  return new ClickHouseStore(new ClickHouseConnection(clickhouse), tablePrefix, leases);
}

function openSql({ db, dialect }: EventLogOptions, tablePrefix: string): SqlStore {
  if (typeof db?.withoutPlugins !== "function") throw invalid("db must be a Kysely instance");
  if (db.isTransaction) throw invalid("db must not be a transaction: its snapshot could hide rows from a total");
  if (dialect === undefined || !Object.hasOwn(DIALECTS, dialect)) {
    throw invalid("dialect must be postgres, mysql or sqlite");
  }
  return new SqlStore(db.withoutPlugins() as Kysely<unknown>, DIALECTS[dialect], tablePrefix);
}

function isClickHouse(given: EventLogOptions["clickhouse"]): given is string | ClickHouseLike {
  if (typeof given === "string") return /^https?:\/\//i.test(given) && URL.canParse(given);
  return [given?.query, given?.insert, given?.command].every((call) => typeof call === "function");
}

function invalid(message: string): MeterlineError {
  return new MeterlineError("invalidOption", message);
}

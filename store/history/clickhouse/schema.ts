import { FIGURES } from "../../../infra/codecs/fact-figures.js";
import { columnOf } from "../postgres/fact-rows.js";

/**
 * Rows are sorted by **stretch** of a lane, and only within one by customer or context. So a read by offset opens one
 * stretch, and a read by customer a granule of each.
 */
export const STRETCH = 2 ** 18;
const STRETCHES_PER_PARTITION = 256;

const RISING = "Int64 codec(Delta, ZSTD(3))";
const TIME = "Int64 codec(GCD, Delta, ZSTD(3))";
const PACKED = "codec(ZSTD(6))";
const NAME = `LowCardinality(Nullable(String)) ${PACKED}`;
const TIMED = `time_us ${TIME}, event_time DateTime64(6, 'UTC') alias fromUnixTimestamp64Micro(time_us, 'UTC')`;
/** When the row came back from the archive, or 0. */
const THAWED = `thawed_us Int64 ${PACKED}`;
const BY_TIME = "index by_time time_us type minmax granularity 1";
const ID = "coalesce(id_text, toString(id_uuid))";
const IDENTIFIED = `id_uuid Nullable(UUID) ${PACKED}, id_text Nullable(String) ${PACKED}, id Nullable(String) alias ${ID}`;

/** What the index of ids holds. */
export const ID_HASH = `cityHash64(ifNull(${ID}, ''))`;

/** Each figure is also a decimal column. `toDecimal256` fails on a value that does not fit, and no sum of them can wrap. */
const FIGURED = [
  `figures String ${PACKED}`,
  ...FIGURES.map(([name, implied], place) => {
    const text = `splitByChar(',', figures)[${place + 2}]`;
    const own = `toDecimal256(if(${text} = '', '0', ${text}), 18)`;
    return `${columnOf(name)} Decimal(76, 18) alias ${implied ? `if(${text} = '', ${columnOf(implied)}, ${own})` : own}`;
  }),
].join();

function stretchOf(column: string): string {
  return `lane UInt16 ${PACKED}, stretch UInt32 materialized intDiv(${column}, ${STRETCH}) ${PACKED}`;
}

const BY_STRETCHES = `partition by intDiv(stretch, ${STRETCHES_PER_PARTITION})`;

/**
 * `events` and `verdicts` never merge two rows into one: `attempt` tells those of an insert that Postgres did not commit,
 * which may differ from the next one's. In the other tables a repeated row is the same row.
 */
const TABLES: Readonly<Record<string, readonly [columns: string, engine: string, keys: string]>> = {
  events: [
    `${stretchOf("offset")}, offset ${RISING}, recovered Bool ${PACKED}, attempt UInt64 ${PACKED}, customer String ${PACKED},
     ${TIMED}, arrived_us ${TIME}, ${IDENTIFIED}, type ${NAME}, source ${NAME}, quantity Nullable(String) ${PACKED},
     properties Nullable(String) ${PACKED}, leases Nullable(String) ${PACKED}, payload Nullable(String) ${PACKED},
     headers Nullable(String) ${PACKED}, ${THAWED}, ${BY_TIME}, index by_id ${ID_HASH} type bloom_filter(0.005) granularity 4`,
    "MergeTree",
    `${BY_STRETCHES} order by (lane, stretch, customer, offset, recovered)`,
  ],
  facts: [
    `${stretchOf("sequence")}, sequence ${RISING}, epoch UInt32 ${PACKED}, context UUID ${PACKED}, customer String ${PACKED},
     offset Nullable(Int64) codec(Delta, ZSTD(3)), ${TIMED}, ${IDENTIFIED}, ${FIGURED}, ${THAWED}, ${BY_TIME}`,
    "ReplacingMergeTree",
    `${BY_STRETCHES} order by (lane, stretch, context, sequence)`,
  ],
  replay_facts: [
    `shipment UUID ${PACKED}, line_id UUID ${PACKED}, revision UInt32 ${PACKED}, sequence ${RISING}, customer String ${PACKED},
     lane UInt16 ${PACKED}, offset ${RISING}, event_code ${NAME}, source ${NAME}, ${TIMED}, ${IDENTIFIED}, ${FIGURED}, ${THAWED}`,
    "ReplacingMergeTree",
    "order by (shipment, line_id, revision, sequence)",
  ],
  verdicts: [
    `${stretchOf("offset")}, offset ${RISING}, attempt UInt64 ${PACKED}, status LowCardinality(String), code ${NAME},
     message Nullable(String) ${PACKED}, customer String ${PACKED}, type ${NAME}, ${TIMED}, ${BY_TIME}`,
    "MergeTree",
    `${BY_STRETCHES} order by (lane, offset)`,
  ],
  wallet_transactions: [
    `customer String ${PACKED}, id ${RISING}, epoch UInt32 ${PACKED}, lane UInt16 ${PACKED}, sequence ${RISING},
     line_id UUID ${PACKED}, grant_id String ${PACKED}, amount Decimal(76, 18) ${PACKED}, time_us ${TIME},
     ${BY_TIME}, index by_sequence sequence type minmax granularity 1`,
    "ReplacingMergeTree",
    "order by (customer, id, epoch)",
  ],
  progress: [
    "environment UUID, name String, lane UInt16, position Int64",
    "ReplacingMergeTree(position)",
    "order by (environment, name, lane)",
  ],
};

/** A server does not wait for the disk unless it is told to. */
const SETTINGS =
  "index_granularity = 2048, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1";

/** In a cluster, every server has a replica of each table, at the Keeper path that the servers have by default. */
export function clickHouseSchema(cluster: string | undefined): string[] {
  const [where, kind] = cluster === undefined ? ["", ""] : [`on cluster "${cluster}"`, "Replicated"];
  // A server would drop an insert that equals an earlier one, whatever has become of that one's rows.
  const settings = cluster === undefined ? SETTINGS : `${SETTINGS}, replicated_deduplication_window = 0`;
  return Object.entries(TABLES).map(
    ([name, [columns, engine, keys]]) =>
      `create table if not exists ${name} ${where} (${columns}) engine = ${kind}${engine} ${keys} settings ${settings}`,
  );
}

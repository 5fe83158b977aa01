import type { Level } from "../../domain/billing/index.js";
import type { HeldLevel, LevelQuery } from "../../domain/gauges/index.js";
import { decimal, formatDecimal, formatInstant, type JsonObject, LATEST_US } from "../../domain/values/index.js";
import { forEachRow } from "../../infra/db/cursor.js";
import type { Sql } from "../../infra/db/database.js";
import { selectRows, upsertRows } from "../../infra/db/rows.js";

/** Stands for "no next level". No cycle that an event can reach ends this late. */
const NEVER_US = LATEST_US + 2 * 366 * 86_400_000_000;
export const NEVER = formatInstant(NEVER_US);

/** What a charge may group by, and what breaks a tie. Stored as JSON. */
type EventState = [id: string, type: string, source: string, quantity: string | null, properties: JsonObject];

interface LevelRow {
  readonly customer: string;
  readonly gauge: string;
  readonly resource: string;
  readonly set_at: number;
  readonly until_at: number;
  readonly value: string;
  readonly event: string;
}

function levelOf({ customer, gauge, resource, set_at: timeUs, until_at, value, event }: LevelRow): HeldLevel {
  const [id, type, source, amount, properties]: EventState = JSON.parse(event);
  const quantity = amount === null ? undefined : decimal(amount);
  return {
    gauge,
    resource,
    value: decimal(value),
    event: { id, customer, type, source, timeUs, quantity, properties, leases: undefined },
    untilUs: until_at === NEVER_US ? Infinity : until_at,
  };
}

export function saveLevels(tx: Sql, book: number, levels: readonly HeldLevel[]): Promise<void> {
  const endOf = ({ value, event, untilUs }: HeldLevel): number =>
    value === 0n ? event.timeUs : Math.min(untilUs, NEVER_US);
  const stateOf = ({ event: { id, type, source, quantity, properties } }: Level): EventState => {
    return [id, type, source, quantity === undefined ? null : formatDecimal(quantity), properties];
  };
  return upsertRows(
    tx,
    "gauge_levels",
    levels,
    {
      book: ["int", () => book],
      customer: ["text", ({ event }) => event.customer],
      gauge: ["uuid", ({ gauge }) => gauge],
      resource: ["uuid", ({ resource }) => resource],
      set_at: ["timestamptz", ({ event }) => formatInstant(event.timeUs)],
    },
    {
      until_at: ["timestamptz", (level) => formatInstant(endOf(level))],
      value: ["numeric", ({ value }) => formatDecimal(value)],
      event: ["text", (level) => JSON.stringify(stateOf(level))],
    },
  );
}

/** For each level, and each condition on a row `l`: the last row of its resource up to its time, and the first after. */
export async function readAround(tx: Sql, levels: readonly Level[], conditions: readonly string[]): Promise<Level[]> {
  if (levels.length === 0) return [];
  const given = selectRows(levels, {
    customer: ["text", ({ event }) => event.customer],
    gauge: ["uuid", ({ gauge }) => gauge],
    resource: ["uuid", ({ resource }) => resource],
    set_at: ["timestamptz", ({ event }) => formatInstant(event.timeUs)],
  });
  const nearest = conditions.flatMap((condition) =>
    ["<= g.set_at order by set_at desc", "> g.set_at order by set_at"].map(
      (side) => `(select * from gauge_levels l where ${condition}
        and l.customer = g.customer and l.gauge = g.gauge and l.resource = g.resource and l.set_at ${side} limit 1)`,
    ),
  );
  const rows = await tx.query<LevelRow>(
    `select distinct on (l.customer, l.gauge, l.resource, l.set_at) l.*
     from (${given.sql}) g, lateral (${nearest.join(" union all ")}) l`,
    given.params,
  );
  return rows.map(levelOf);
}

/** In a transaction. `rows` is a `select` of the rows of the customer of the query `q` that end after its `from_at`. */
export async function readOver(
  tx: Sql,
  queries: readonly LevelQuery[],
  rows: string,
  visit: (index: number, level: HeldLevel) => void,
): Promise<void> {
  if (queries.length === 0) return;
  const given = selectRows([...queries.entries()], {
    index: ["int", ([index]) => index],
    customer: ["text", ([, { customer }]) => customer],
    gauges: ["text", ([, { gauges }]) => `{${gauges}}`],
    from_at: ["timestamptz", ([, { fromUs }]) => formatInstant(fromUs)],
    to_at: ["timestamptz", ([, { toUs }]) => formatInstant(toUs)],
  });
  // `offset 0` makes the join a lookup by index for each query, whatever the statistics say.
  const query = `select q.index, l.* from (${given.sql}) q, lateral (
    select * from (${rows} offset 0) l where l.gauge = any(q.gauges::uuid[]) and l.value <> 0 and l.set_at < q.to_at) l`;
  await forEachRow<LevelRow & { index: number }>(tx, "levels", query, given.params, (row) =>
    visit(row.index, levelOf(row)),
  );
}

/** Gives the customers' live rows from these times on their ends again, after rows were added or deleted among them. */
export async function relink(tx: Sql, from: ReadonlyMap<string, number>): Promise<void> {
  const given = timesOf(from);
  await tx.query(
    // By `ctid`, since without statistics a join on the key may read all of a customer's rows for each of them.
    `with moved as materialized (
       select n.* from (${given.sql}) g, lateral (
         select ctid as place, until_at, case when value = 0 then set_at else ${NEXT_AT} end as next_at
         from gauge_levels where book = 0 and customer = g.customer and until_at >= g.from_at) n
       where until_at <> next_at)
     update gauge_levels l set until_at = next_at from moved where l.ctid = place`,
    given.params,
  );
}

/** Among one customer's rows. */
export const NEXT_AT = `lead(set_at, 1, '${NEVER}') over (partition by gauge, resource order by set_at)`;

/** A `select` of `customer` and `from_at`. */
export function timesOf(from: ReadonlyMap<string, number>): ReturnType<typeof selectRows> {
  return selectRows([...from], {
    customer: ["text", ([customer]) => customer],
    from_at: ["timestamptz", ([, us]) => formatInstant(us)],
  });
}

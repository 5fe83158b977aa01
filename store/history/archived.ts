import { formatInstant, type Interval, LATEST_US, MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { selectRows } from "../../infra/db/rows.js";
import type { CustomerSpan } from "./events.js";

/** A customer's UTC month. History may lack its rows from `fromUs` to `toUs`. */
export interface ArchivedMonth extends CustomerSpan {
  readonly monthUs: number;
}

/** A read that needs rows of the archive. It has read and changed nothing, and succeeds once they are thawed. */
export class Archived extends MeterlineError {
  constructor(readonly months: readonly ArchivedMonth[]) {
    const { customer, monthUs } = months[0] as ArchivedMonth;
    const others = months.length > 1 ? `, with ${months.length - 1} more` : "";
    super("archived", `The month ${formatInstant(monthUs).slice(0, 7)} of ${customer} is in the archive${others}`);
  }
}

export const ALL_TIME: Interval = { fromUs: 0, toUs: LATEST_US };

const COLUMNS = `m.customer, month as "monthUs", m.from_at as "fromUs", until_at as "toUs"`;

/** The condition that history may lack rows of the month `m` between two times. */
export function lacksRows(from: string, to: string): string {
  return `m.state <> 'live' and m.from_at < ${to} and m.until_at > ${from}`;
}

/** The months that history may lack rows of within these spans. */
export function archivedAmong(sql: Sql, spans: readonly CustomerSpan[]): Promise<ArchivedMonth[]> {
  if (spans.length === 0) return Promise.resolve([]);
  const given = selectRows(spans, {
    customer: ["text", ({ customer }) => customer],
    from_at: ["timestamptz", ({ fromUs }) => instantOf(fromUs)],
    to_at: ["timestamptz", ({ toUs }) => instantOf(toUs)],
  });
  return sql.query<ArchivedMonth>(
    `select distinct ${COLUMNS} from (${given.sql}) s, lateral (
       select * from archived_months m where m.customer = s.customer and ${lacksRows("s.from_at", "s.to_at")} offset 0) m`,
    given.params,
  );
}

/** The same, of one customer or of all. */
export function archivedIn(sql: Sql, customer: string | undefined, time: Partial<Interval>): Promise<ArchivedMonth[]> {
  const { fromUs = 0, toUs = LATEST_US } = time;
  if (customer !== undefined) return archivedAmong(sql, [{ customer, fromUs, toUs }]);
  return sql.query<ArchivedMonth>(`select ${COLUMNS} from archived_months m where ${lacksRows("$1", "$2")}`, [
    instantOf(fromUs),
    instantOf(toUs),
  ]);
}

/** The same, within what a replay job rebuilds. */
export function archivedForJob(sql: Sql, book: number): Promise<ArchivedMonth[]> {
  const timeOf = (place: number): string => `to_timestamp(0) + (span ->> ${place})::bigint * interval '1 microsecond'`;
  return sql.query<ArchivedMonth>(
    `select distinct ${COLUMNS} from replay_accounts r join archived_months m using (customer), json_array_elements(basis -> 'spans') span
     where book = $1 and ${lacksRows(timeOf(0), timeOf(1))}`,
    [book],
  );
}

/** From this time on, history has every row of the customer, or of all. Undefined where it lacks none. */
export async function archivedUntil(sql: Sql, customer?: string): Promise<number | undefined> {
  const [row] = await sql.query<{ us: number | null }>(
    `select max(until_at) as us from archived_months
     where state <> 'live' and from_at is not null and ($1::text is null or customer = $1)`,
    [customer ?? null],
  );
  return row?.us ?? undefined;
}

/** Until the transaction ends, no rows leave history for the archive or come back from it. */
export async function lockArchive(tx: Sql): Promise<void> {
  await tx.query("select pg_advisory_xact_lock(hashtext(current_schema() || ' archive'))");
}

export function requireThawed(months: readonly ArchivedMonth[]): void {
  if (months.length > 0) throw new Archived(months);
}

/** For a read that cannot tell which months it needs. */
export function refuseArchived(what: string, remedy: string): never {
  throw new MeterlineError("archived", `${what} may be in the archive. ${remedy}`);
}

function instantOf(us: number): string {
  return formatInstant(Math.max(0, Math.min(us, LATEST_US)));
}

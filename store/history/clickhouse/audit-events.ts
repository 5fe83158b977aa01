import { compareText, decimal } from "../../../domain/values/index.js";
import { among } from "../../../infra/clickhouse/clickhouse.js";
import type { AuditScope, EventCount, InPeriod, RatedEvent, Reader, Repeat } from "../audit.js";
import type { Audited } from "../postgres/audit-conditions.js";
import { withPeriods } from "./audit-losses.js";
import { arrivalOf, type JudgedRow, revisionOf, standingPages, statusOf } from "./event-pages.js";
import { before, inScope } from "./extent.js";
import type { Source } from "./progress.js";
import { movedVerdicts, verdictsOf } from "./read-verdicts.js";

export function ratedEvents(
  source: Source,
  { horizon, scope }: Audited,
  customers: readonly string[],
  window: AuditScope,
): Reader<RatedEvent> {
  const where = `${among("customer", customers)} and ${inScope({ ...window, eventCode: scope.eventCode })} and ${before(horizon)}`;
  const pages = standingPages(source, where, {
    order: ["customer", "time_us", "arrived_us", "lane", "offset", "recovered"],
  });
  let [rows, place]: [readonly JudgedRow[], number] = [[], 0];
  return {
    async read(visit): Promise<void> {
      for (;;) {
        for (; place < rows.length; place++) {
          const row = rows[place] as JudgedRow;
          if (statusOf(source, row) !== "rated") continue;
          const { leases, ...event } = arrivalOf({ ...row, properties: row.properties ?? "{}" }).event;
          if (visit(event) === false) return;
        }
        const next = await pages.next();
        if (next.done) return;
        [rows, place] = [next.value, 0];
      }
    },
  };
}

export async function countEvents(source: Source, { horizon, scope }: Audited): Promise<EventCount[]> {
  const counts = new Map<string, { -readonly [Name in keyof EventCount]: EventCount[Name] }>();
  for await (const rows of standingPages(source, `${inScope(scope)} and ${before(horizon)}`)) {
    for (const row of rows) {
      const [status, ratedLive] = [statusOf(source, row) as EventCount["status"], row.verdicts[0]?.revision !== 0];
      const own = counts.get(`${status} ${ratedLive}`) ?? { status, ratedLive, count: 0, quantity: 0n, revision: 0 };
      counts.set(`${status} ${ratedLive}`, own);
      own.count += 1;
      own.quantity += decimal(row.quantity ?? "0");
      own.revision = Math.max(own.revision, revisionOf(row));
    }
  }
  return [...counts.values()];
}

interface Repeated extends Pick<Repeat, "customer" | "source" | "type" | "id"> {
  readonly records: readonly (readonly [lane: number, offset: number, timeUs: number])[];
}

type Found = Omit<Repeat, "total"> & { readonly timeUs: number | null };

export async function eachRepeat(
  source: Source,
  { horizon, scope }: Audited,
  expiring: boolean,
  limit: number,
  visit: (repeat: Repeat & InPeriod) => void,
): Promise<void> {
  const { tx, clickhouse, extent } = source;
  const duplicates = `select lane, offset from verdicts where status = 'duplicate' and ${before(await movedVerdicts(tx))}`;
  // A repeat that was taken for one is left out at once, unless a replay has judged any of those again.
  const [again] = await tx.query("select from verdicts where revision > 0 and was_status = 'duplicate' limit 1");
  const query = `select customer, source, type, id, groupUniqArray([lane, offset, time_us]) as records from events
    where ${inScope(expiring ? { ...scope, from: undefined } : scope)} and ${before(horizon)} and ${extent.events}
      and id is not null and ${again ? "true" : `(lane, offset) not in (${duplicates})`}
    group by customer, source, type, id having length(records) > 1`;
  const latestFirst = (a: Found, b: Found): number =>
    b.lastUs - a.lastUs || compareText(a.customer, b.customer) || compareText(a.id, b.id);
  let [total, found]: [number, Found[]] = [0, []];
  for await (const rows of clickhouse.stream<Repeated>(query)) {
    const verdictsAt = await verdictsOf(
      tx,
      rows.flatMap(({ records }) => records.map(([lane, offset]) => ({ lane, offset }))),
    );
    for (const { records, ...identity } of rows) {
      const timesOf = (...statuses: string[]): number[] =>
        records
          .flatMap(([lane, offset, timeUs]) =>
            statuses.includes(verdictsAt({ lane, offset }).at(-1)?.status ?? "rated") ? timeUs : [],
          )
          .sort((a, b) => b - a);
      const [taken, rated] = [timesOf("rated", "unrated"), timesOf("rated")];
      const [lastUs = 0] = taken;
      if (taken.length < 2 || lastUs < (scope.from ?? 0)) continue;
      total += 1;
      found.push({ ...identity, records: taken.length, rated: rated.length, lastUs, timeUs: rated[0] ?? null });
    }
    found = found.sort(latestFirst).filter(({ rated }, index) => index < limit || (!expiring && rated > 1));
  }
  for (const repeat of await withPeriods(tx, found)) visit({ ...repeat, total });
}

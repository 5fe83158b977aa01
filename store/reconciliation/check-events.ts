import type { Period } from "../../domain/accounts/period.js";
import { excerpt } from "../../domain/events/verdict.js";
import { formatInstant } from "../../domain/values/instant.js";
import type { Books } from "./books.js";
import type { Findings, Place } from "./discrepancy.js";
import { beforeHorizon } from "./horizon.js";
import { Parameters } from "./parameters.js";
import { periodSpans } from "./period-spans.js";
import type { Reconciliation } from "./report-schema.js";
import { inScope } from "./scope.js";

type Repeat = Reconciliation["repeats"]["latest"][number];

const MAX_REPEATS = 100;

interface Lost {
  readonly customer: string | null;
  readonly lane: number;
  readonly offset: number;
  readonly timeUs: number;
  readonly count: number;
}

/** Finds the facts and verdicts whose record is not in the raw table. Returns the lines of those facts. */
export async function findMissingEvents(books: Books, findings: Findings, suspects: Period[]): Promise<Set<string>> {
  const { tx, horizon, scope } = books;
  const placeOf = placeFinder(books);
  function report(place: Place, { lane, offset, count }: Lost, what: string): void {
    const message = `The raw table lacks ${what}, at offset ${offset} of partition ${lane}`;
    findings.add("rawEventMissing", place, count > 1 ? `${message}, and ${count - 1} more` : message, `${count}`, "0");
  }
  function absent(params: Parameters, table: string): string {
    return `${beforeHorizon(params, horizon, `${table}.lane`, `${table}."offset"`)} and not exists (
      select from raw_events e where e.lane = ${table}.lane and e."offset" = ${table}."offset"
        and ${inScope(params, "e", { customer: scope.customer })}) and not exists (
      select from recovered_events r where r.lane = ${table}.lane and r."offset" = ${table}."offset")`;
  }
  const first = `lane, min("offset") as "offset", min(event_time) as "timeUs", count(distinct "offset")`;

  let params = new Parameters();
  const unbilled = await tx.query<Lost>(
    `select customer, ${first} from verdicts v where ${inScope(params, "v", scope)} and ${absent(params, "v")}
     group by customer, lane order by 1, 2`,
    params.values,
  );
  for (const lost of unbilled) report(placeOf(lost.customer, lost.timeUs), lost, "a record that has a verdict");
  if (suspects.length === 0) return new Set();

  params = new Parameters();
  const ids = new Set(suspects.map(({ id }) => id));
  const contexts = books.contexts.filter(({ periodId }) => ids.has(periodId)).map(({ id }) => id);
  const billed = await tx.query<Lost & { lineId: string; charge: string; id: string }>(
    `select external_customer_id as customer, line_id as "lineId", charge_id as charge, ${first},
            (array_agg(raw_event_id order by "offset"))[1] as id
     from processed_usage_facts f
     where context_id = any(${params.add(contexts, "bigint[]")}) and ${absent(params, "f")}
       and ${scope.eventCode === undefined ? "true" : `event_code = ${params.add(scope.eventCode, "text")}`}
     group by 1, 2, 3, 4 order by 1, 2, 4`,
    params.values,
  );
  for (const lost of billed) {
    const place = { ...placeOf(lost.customer, lost.timeUs), lineId: lost.lineId, charge: lost.charge };
    report(place, lost, `the billed event ${excerpt(lost.id)}`);
  }
  return new Set(billed.map(({ lineId }) => lineId));
}

/** Finds the events that count as rated and are in no period, so that no line could show that they are missing. */
export async function findStrayEvents({ tx, horizon, scope, periods }: Books, findings: Findings): Promise<void> {
  const params = new Parameters();
  const live = periods.filter(({ retired }) => !retired);
  const rows = await tx.query<{ customer: string; count: number; timeUs: number }>(
    `select u.customer, count(*), min(u.event_time) as "timeUs"
     from judged_events u left join (${periodSpans(params, live)}) s on s.customer = u.customer
     where u.status = 'rated' and ${inScope(params, "u", scope)}
       and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
       and (u.event_time < s.ends[width_bucket(u.event_time, s.starts)]) is not true
     group by 1 order by 1`,
    params.values,
  );
  for (const { customer, count, timeUs } of rows) {
    findings.compare("eventNotBilled", { customer, timeUs }, ["Rated events in no period", count], ["billed", 0]);
  }
}

/**
 * Identities that were taken for new more than once, as happens when one is repeated after the dedup window. Where
 * there is such a window, the earlier record is looked for before the scope's `from` too, and billing both
 * is what the setting asks for.
 */
export async function findRepeats(
  books: Books,
  findings: Findings,
  expiring: boolean,
): Promise<Reconciliation["repeats"]> {
  const { tx, horizon, scope } = books;
  const params = new Parameters();
  const rows = await tx.query<Omit<Repeat, "lastTime"> & { lastUs: number; billedUs: number; total: number }>(
    `select * from (
       select *, count(*) over () as total, row_number() over (order by "lastUs" desc, customer, id) as place from (
         select customer, source collate "C" as source, type collate "C" as type, id collate "C" as id,
                count(*) as records, count(*) filter (where status = 'rated') as rated, max(event_time) as "lastUs",
                max(event_time) filter (where status = 'rated') as "billedUs"
         from judged_events u
         where status in ('rated', 'unrated') and ${inScope(params, "u", expiring ? { ...scope, from: undefined } : scope)}
           and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
         group by 1, 2, 3, 4 having count(*) > 1
       ) repeated where "lastUs" >= ${params.add(formatInstant(scope.from ?? 0), "timestamptz")}
     ) ranked where place <= ${MAX_REPEATS} or rated > 1 order by place`,
    params.values,
  );
  const placeOf = placeFinder(books);
  for (const { customer, id, rated, billedUs } of rows) {
    if (rated < 2 || expiring) continue;
    const message = `The event ${excerpt(id)} is billed ${rated} times`;
    findings.add("billedTwice", placeOf(customer, billedUs), message, "1", `${rated}`);
  }
  const latest = rows.slice(0, MAX_REPEATS).map(({ customer, source, type, id, records, rated, lastUs }) => {
    return { customer, source, type, id, records, rated, lastTime: formatInstant(lastUs) };
  });
  return { count: rows[0]?.total ?? 0, latest };
}

function placeFinder({ periods }: Books): (customer: string | null, timeUs: number) => Place {
  const accounts = new Map<string | null, Period["account"]>(periods.map(({ account }) => [account.customer, account]));
  return (customer, timeUs) => {
    const holds = ({ startUs, endUs, retired }: Period): boolean => !retired && startUs <= timeUs && timeUs < endUs;
    return { customer, timeUs, period: accounts.get(customer)?.periods.find(holds) };
  };
}

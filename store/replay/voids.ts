import {
  isBeyondReplay,
  type ReplayJob,
  type ReplayRequest,
  type Span,
  type VoidScope,
} from "../../domain/replay/index.js";
import { decimal, formatMoney, MeterlineError, parseInstant } from "../../domain/values/index.js";
import { json } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { ALL_ERASED, erasedBefore } from "../erasure/index.js";
import { historyIn, horizonOf, type RecordPlace, readProgress, type StoredEvent } from "../history/index.js";
import { updateJob } from "./jobs.js";

const PAGE_RECORDS = 5000;

/** From the list that `GET /events` gives for the same filter. Undefined where that is empty. */
export async function findVoidScope(db: Sql, request: ReplayRequest): Promise<VoidScope | undefined> {
  // With a time, the list takes in the archive.
  const { customer, fromUs = 0, toUs, voidFilter } = request;
  const filter = { ...voidFilter, customer, fromUs, toUs };
  const horizon = horizonOf(await readProgress(db));
  const spans = new Map<string, Span>();
  let [listed, erased] = [0, 0];
  for (let after: RecordPlace | undefined = { lane: 0, offset: -1 }; after !== undefined; ) {
    const events: StoredEvent[] = await historyIn(db).events.list(filter, after, PAGE_RECORDS);
    listed += events.length;
    const before = await erasedBefore(db, [...new Set(events.flatMap((event) => event.customer ?? []))]);
    for (const { customer: owner, partition, offset, time, status, reason } of events) {
      const timeUs = parseInstant(time) as number;
      if (owner !== null && timeUs < (before.get(owner) ?? 0)) {
        erased += 1;
        continue;
      }
      if (owner === null || offset >= (horizon[partition] ?? 0) || isBeyondReplay(status, reason)) continue;
      const [firstUs, endUs] = spans.get(owner) ?? [timeUs, timeUs];
      spans.set(owner, [Math.min(firstUs, timeUs), Math.max(endUs, timeUs + 1)]);
    }
    const last = events[PAGE_RECORDS - 1];
    after = last && { lane: last.partition, offset: last.offset };
  }
  if (erased > 0 && erased === listed) throw new MeterlineError("erased", ALL_ERASED);
  return listed === 0 ? undefined : { horizon, spans: [...spans].map(([owner, span]) => ({ customer: owner, span })) };
}

export function saveVoidScope(tx: Sql, { id, voidScope }: ReplayJob): Promise<void> {
  return updateJob(tx, id, { void_scope: json(voidScope) });
}

/** The public form. */
export interface Voided {
  readonly events: number;
  readonly totals: readonly Readonly<Record<"currency" | "amount" | "credit", string>>[];
}

/** By book. The amounts are before credit, since a void of prepaid usage changes no invoice's total. */
export async function readVoided(db: Sql, books: readonly number[]): Promise<Map<number, Voided>> {
  if (books.length === 0) return new Map();
  const counts = await db.query<{ book: number; events: number }>(
    "select book, count(*) as events from replay_verdicts where book = any($1::int[]) and code = 'voided' group by book",
    [books],
  );
  const sums = await db.query<{ book: number } & Voided["totals"][number]>(
    `select book, currency, coalesce(sum(fall) filter (where line->>'kind' <> 'credit'), 0) as amount,
            coalesce(sum(-fall) filter (where line->>'kind' = 'credit'), 0) as credit
     from replay_diffs, json_array_elements(document->'lines') as lines(line),
          lateral (select (line->'before'->>'amount')::numeric - (line->'after'->>'amount')::numeric as fall) change
     where book = any($1::int[]) group by book, currency order by currency`,
    [books],
  );
  return new Map(
    books.map((book) => {
      const totals = sums
        .filter((sum) => sum.book === book)
        .map(({ currency, amount, credit }) => ({
          currency,
          amount: formatMoney(decimal(amount), currency),
          credit: formatMoney(decimal(credit), currency),
        }));
      return [book, { events: counts.find((count) => count.book === book)?.events ?? 0, totals }];
    }),
  );
}

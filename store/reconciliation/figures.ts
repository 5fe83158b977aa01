import type { Status } from "../../domain/events/verdict.js";
import { decimal, formatDecimal, sumOf } from "../../domain/values/decimal.js";
import { type Books, groupBy } from "./books.js";
import type { Context, FactSums } from "./fact-sums.js";
import { beforeHorizon } from "./horizon.js";
import { Parameters } from "./parameters.js";
import type { Figures, Money } from "./report-schema.js";
import { inScope } from "./scope.js";

type Part = FactSums & { readonly context: Context };

/** Of the records before the horizon, by event time. */
export async function readFigures(books: Books): Promise<Figures> {
  const { events, rawQuantity, ratedByReplay, unratedByReplay, revision } = await countEvents(books);
  const parts = books.contexts
    .filter((context) => isOfEventCode(books, context))
    .flatMap((context) => context.sums.flatMap((part) => (part.settled && part.inWindow ? { ...part, context } : [])));
  const count = (holds: (context: Context) => boolean): number =>
    parts.reduce((total, part) => total + (holds(part.context) ? part.facts : 0), 0);
  const factCount = count(() => true);
  const withoutEvent = count(({ eventCode }) => eventCode === null);
  const currencies = [...groupBy(parts, ({ context }) => context.currency)].sort(([a], [b]) => (a < b ? -1 : 1));
  const mixed = currencies.length > 1;
  return {
    events,
    rawQuantity,
    factCount,
    replayedFactCount: count(({ replayed }) => replayed),
    highestRevision: parts.reduce((highest, { context }) => Math.max(highest, context.revision), revision),
    derivedQuantity: formatDecimal(sumOf(parts, ({ derived }) => derived)),
    billableQuantity: formatDecimal(sumOf(parts, ({ billable }) => billable)),
    currency: mixed ? null : (currencies[0]?.[0] ?? null),
    ...(mixed ? { totalCost: null, walletDebitAmount: null, accruedAmount: null } : moneyOf(parts)),
    byCurrency: Object.fromEntries(currencies.map(([currency, own]) => [currency, moneyOf(own)])),
    eventFactDelta: factCount - events.read,
    deltaExplanation: {
      notRated: events.rated - events.read,
      ratedByReplay: 0 - ratedByReplay,
      unratedByReplay,
      furtherLines: factCount - withoutEvent - (events.rated - ratedByReplay + unratedByReplay),
      withoutEvent,
    },
  };
}

/** A correction has no event, and belongs to the type that its meter reads. */
function isOfEventCode({ scope, catalogs }: Books, { eventCode, catalogVersion, meter }: Context): boolean {
  if (scope.eventCode === undefined) return true;
  return scope.eventCode === (eventCode ?? catalogs.get(catalogVersion).meters.get(meter ?? "")?.spec.event);
}

function moneyOf(parts: readonly Part[]): Money {
  const [cost, wallet] = [sumOf(parts, (part) => part.cost), sumOf(parts, (part) => part.wallet)];
  return {
    totalCost: formatDecimal(cost),
    walletDebitAmount: formatDecimal(wallet),
    accruedAmount: formatDecimal(cost - wallet),
  };
}

type EventFigures = Pick<Figures, "events" | "rawQuantity"> &
  Record<"ratedByReplay" | "unratedByReplay" | "revision", number>;

async function countEvents({ tx, horizon, scope, periods }: Books): Promise<EventFigures> {
  const params = new Parameters();
  const rows = await tx.query<{
    status: Status;
    ratedLive: boolean;
    count: number;
    quantity: string;
    revision: number;
  }>(
    `select u.status, live.lane is null as "ratedLive", count(*), coalesce(sum(u.quantity), 0) as quantity,
            max(u.revision) as revision
     from judged_events u
     left join verdicts live on live.lane = u.partition and live."offset" = u."offset" and live.revision = 0
     where ${inScope(params, "u", scope)} and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
     group by 1, 2`,
    params.values,
  );
  const events = { read: 0, rated: 0, unrated: 0, duplicate: 0, rejected: 0 };
  let revision = periods.reduce((highest, period) => Math.max(highest, period.revision), 0);
  let [quantity, ratedByReplay, unratedByReplay] = [0n, 0, 0];
  for (const row of rows) {
    events.read += row.count;
    events[row.status] += row.count;
    revision = Math.max(revision, row.revision);
    if (row.status === "rated") quantity += decimal(row.quantity);
    if (row.status === "rated" && !row.ratedLive) ratedByReplay += row.count;
    if (row.status !== "rated" && row.ratedLive) unratedByReplay += row.count;
  }
  return { events, rawQuantity: formatDecimal(quantity), ratedByReplay, unratedByReplay, revision };
}

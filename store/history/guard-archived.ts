import { identityKey } from "../../domain/events/index.js";
import { timeOf } from "../../domain/pipeline/index.js";
import { DAY_US } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { ALL_TIME, archivedAmong, archivedIn, archivedUntil, refuseArchived, requireThawed } from "./archived.js";
import { keptPeriodDays } from "./archived-periods.js";
import type { CustomerSpan, EventFilter, EventHistory } from "./events.js";
import type { FactHistory, Selection } from "./facts.js";
import type { History } from "./history.js";
import type { TotalHistory } from "./totals.js";

/**
 * The same history within a transaction, where a read that would miss archived rows throws `Archived`. Rows are dropped only once every
 * transaction that could have passed this check has ended.
 */
export function guardArchived(tx: Sql, history: History): History {
  return {
    ...history,
    events: guardEvents(tx, history.events),
    facts: guardFacts(tx, history),
    totals: guardTotals(tx, history.totals),
  };
}

const always = (customer: string): CustomerSpan => ({ customer, ...ALL_TIME });
const momentOf = ({ customer, timeUs }: { customer: string; timeUs: number }): CustomerSpan => {
  return { customer, fromUs: timeUs, toUs: timeUs + 1 };
};

async function within<Result>(tx: Sql, spans: readonly CustomerSpan[], read: () => Promise<Result>): Promise<Result> {
  requireThawed(await archivedAmong(tx, spans));
  return read();
}

/**
 * A replay checks its own spans, for `ofStretches` and `leastOffsets`. `ofLane` and `senders` read records that the rater
 * has not passed, or has just passed.
 */
function guardEvents(tx: Sql, events: EventHistory): EventHistory {
  /** A list with no time is of what history holds, unless it looks for one event of one customer. */
  async function checkList({ customer, id, fromUs, toUs }: EventFilter): Promise<void> {
    if (fromUs !== undefined || toUs !== undefined) requireThawed(await archivedIn(tx, customer, { fromUs, toUs }));
    else if (customer !== undefined && id !== undefined) await withId(id, customer, 1);
  }
  const withId: EventHistory["withId"] = async (id, customer, limit) => {
    const found = await events.withId(id, customer, limit);
    if (found.length > 0) return found;
    if (customer !== null) return within(tx, [always(customer)], () => events.withId(id, customer, limit));
    return (await archivedUntil(tx)) === undefined ? found : refuseArchived("The event", "Name its customer");
  };
  return {
    ...events,
    withId,
    list: (filter, ...rest) => checkList(filter).then(() => events.list(filter, ...rest)),
    listBack: (filter, ...rest) => checkList(filter).then(() => events.listBack(filter, ...rest)),
    eachBillable: (span, ...rest) => within(tx, [span], () => events.eachBillable(span, ...rest)),
    billable: (spans, horizon) => within(tx, spans, () => events.billable(spans, horizon)),
    at: (places) => within(tx, places.map(momentOf), () => events.at(places)),
    takenIn: (given) => within(tx, given.map(momentOf), () => events.takenIn(given)),
    times(customers, request, unit) {
      const { fromUs = ALL_TIME.fromUs, toUs = ALL_TIME.toUs } = request;
      const spans = customers.map((customer) => ({ customer, fromUs, toUs }));
      return within(tx, spans, () => events.times(customers, request, unit));
    },
    async withIdentities(identities) {
      const found = await events.withIdentities(identities);
      const known = new Set(found.map(identityKey));
      const missing = identities.filter((identity) => !known.has(identityKey(identity)));
      const spans = [...new Set(missing.map(({ customer }) => customer))].map(always);
      return missing.length === 0 ? found : within(tx, spans, () => events.withIdentities(identities));
    },
    has(arrival) {
      const { customer } = "identity" in arrival.event ? arrival.event.identity : arrival.event;
      const spans = customer === undefined ? [] : [momentOf({ customer, timeUs: timeOf(arrival) })];
      return within(tx, spans, () => events.has(arrival));
    },
    claimIdentities: (book, customers) =>
      within(tx, customers.map(always), () => events.claimIdentities(book, customers)),
  };
}

/** Whoever reads `ofLane` finds a gap by the sequences, and `sumOfLine` is trusted only where it equals the kept sums. */
function guardFacts(tx: Sql, history: History): FactHistory {
  const { facts, totals } = history;
  async function spansOf({ customers, invoice, period, line, events }: Selection): Promise<CustomerSpan[]> {
    if (events !== null) return events.map(momentOf);
    if (customers === null) {
      if ((await archivedUntil(tx)) === undefined) return [];
      refuseArchived("Some of the facts", "Name a customer, an invoice or a line");
    }
    const all = customers.map(always);
    if ((invoice ?? period ?? line) === null) return all;
    if ((await archivedAmong(tx, all)).length === 0) return [];
    const id = invoice ?? period;
    const sums = await totals.of(
      id === null ? { since: new Map(customers.map((each) => [each, 0])) } : { customers, periodIds: [id] },
    );
    return sums
      .filter(({ scope }) => (period ?? scope.periodId) === scope.periodId && (line ?? scope.lineId) === scope.lineId)
      .map(({ customer, scope }) => ({ customer, fromUs: scope.periodStartUs, toUs: scope.periodEndUs }));
  }
  return {
    ...facts,
    published: async (selection, ...rest) =>
      within(tx, await spansOf(selection), () => facts.published(selection, ...rest)),
    replayed: async (selection, ...rest) =>
      within(tx, await spansOf(selection), () => facts.replayed(selection, ...rest)),
    billedInGap: (spans) => within(tx, spans, () => facts.billedInGap(spans)),
    async costByDay(periods) {
      const kept = await keptPeriodDays(tx, history, periods);
      const stored = await facts.costByDay(periods.filter(({ id }) => !kept.has(id)));
      return [...stored, ...[...kept.values()].flatMap(({ costs }) => costs)];
    },
    async replayedDays(customer, id, revision) {
      const kept = (await keptPeriodDays(tx, history, [{ id, customer, revision }])).get(id);
      return kept?.replayed ?? facts.replayedDays(customer, id, revision);
    },
  };
}

/** A period's sums take in the corrections that it bills, which may be of any earlier time. */
function guardTotals(tx: Sql, totals: TotalHistory): TotalHistory {
  return {
    ...totals,
    rebuild: (periods) => within(tx, periods.customers.map(always), () => totals.rebuild(periods)),
    async mend(lines, days) {
      const customers = new Set(lines.flatMap(({ customer }) => customer ?? []));
      const fromUs = Math.max(days?.fromUs ?? 0, await firstWholeDayUs(tx));
      const whole = days && fromUs < (days.toUs ?? Infinity) ? { ...days, fromUs } : undefined;
      return within(tx, [...customers].map(always), () => totals.mend(lines, whole));
    },
  };
}

/** From this day on, history has the facts of every customer. */
export async function firstWholeDayUs(sql: Sql): Promise<number> {
  return Math.ceil(((await archivedUntil(sql)) ?? 0) / DAY_US) * DAY_US;
}

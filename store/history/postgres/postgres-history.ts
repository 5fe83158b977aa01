import type { Audit } from "../audit.js";
import type { HistoryBackEnd } from "../history.js";
import type { Audited } from "./audit-conditions.js";
import * as auditDays from "./audit-days.js";
import * as auditEvents from "./audit-events.js";
import * as auditFacts from "./audit-facts.js";
import * as billableEvents from "./billable-events.js";
import { eraseEvents, eraseGroups } from "./erase.js";
import { EventRows } from "./event-rows.js";
import * as explainFacts from "./explain-facts.js";
import { FactBlocks } from "./fact-blocks.js";
import { FactContexts } from "./fact-contexts.js";
import { FactRunRows } from "./fact-run.js";
import * as findEvents from "./find-events.js";
import * as listRecords from "./list-records.js";
import * as mendTotals from "./mend-totals.js";
import { MonthPartitions } from "./month-partitions.js";
import * as putRows from "./put-rows.js";
import * as readEvents from "./read-events.js";
import * as readFacts from "./read-facts.js";
import * as readTotals from "./read-totals.js";
import { countUnrated, verdictsAt, verdictsBetween } from "./read-verdicts.js";
import * as recoveredEvents from "./recovered-events.js";
import * as replayedFacts from "./replayed-facts.js";
import * as takeRows from "./take-rows.js";
import * as walletRows from "./wallet-rows.js";

/** History in the database of the books, so that one transaction covers both. */
export const postgresHistory: HistoryBackEnd = {
  in: (tx) => ({
    events: {
      list: listRecords.list.bind(null, tx),
      listBack: listRecords.listBack.bind(null, tx),
      ofLane: readEvents.ofLane.bind(null, tx),
      ofStretches: readEvents.ofStretches.bind(null, tx),
      leastOffsets: readEvents.leastOffsets.bind(null, tx),
      times: readEvents.times.bind(null, tx),
      countByDay: readEvents.countByDay.bind(null, tx),
      eachBillable: billableEvents.eachBillable.bind(null, tx),
      billable: billableEvents.billable.bind(null, tx),
      at: findEvents.at.bind(null, tx),
      withId: findEvents.withId.bind(null, tx),
      withIdentities: findEvents.withIdentities.bind(null, tx),
      takenIn: findEvents.takenIn.bind(null, tx),
      senders: findEvents.senders.bind(null, tx),
      has: findEvents.has.bind(null, tx),
      claimIdentities: findEvents.claimIdentities.bind(null, tx),
      unrecovered: recoveredEvents.unrecovered.bind(null, tx),
      recover: recoveredEvents.recover.bind(null, tx),
      erase: eraseEvents.bind(null, tx),
    },
    facts: {
      ofLane: readFacts.ofLane.bind(null, tx),
      ownerOf: readFacts.ownerOf.bind(null, tx),
      linesOf: readFacts.linesOf.bind(null, tx),
      adjustments: readFacts.adjustments.bind(null, tx),
      sumOfLine: readFacts.sumOfLine.bind(null, tx),
      replayedDays: readFacts.replayedDays.bind(null, tx),
      costByDay: readFacts.costByDay.bind(null, tx),
      billedInGap: readFacts.billedInGap.bind(null, tx),
      published: explainFacts.published.bind(null, tx, explainFacts.OWN_ROWS),
      replayed: explainFacts.replayed.bind(null, tx, explainFacts.OWN_ROWS),
      replayedBatch: (afterSequence) => new replayedFacts.ReplayedBlocks(tx, afterSequence),
      dropReplayed: replayedFacts.dropReplayed.bind(null, tx),
      eraseGroups: eraseGroups.bind(null, tx),
    },
    rows: {
      read: (kind, scope) => takeRows.read(tx, kind, scope),
      put: (kind, rows) => putRows.put(tx, kind, rows),
      drop: (scope) => takeRows.drop(tx, scope),
      // Autovacuum does it.
      reclaim: async () => {},
    },
    totals: {
      of: readTotals.totalsOf.bind(null, tx),
      countBilled: readTotals.countBilled.bind(null, tx),
      byDay: readTotals.byDay.bind(null, tx),
      stalePeriods: readTotals.stalePeriods.bind(null, tx),
      rebuild: mendTotals.rebuild.bind(null, tx),
      mend: mendTotals.mend.bind(null, tx),
    },
    verdicts: {
      at: verdictsAt.bind(null, tx),
      between: verdictsBetween.bind(null, tx),
      countUnrated: countUnrated.bind(null, tx),
    },
    wallet: {
      list: walletRows.list.bind(null, tx),
      ofFacts: walletRows.ofFacts.bind(null, tx),
      byDay: walletRows.byDay.bind(null, tx),
      // The view adds up the rows themselves.
      unlikeSums: async () => [],
    },
    audit: (scope, horizon) => auditOf({ tx, scope, horizon }),
  }),

  eventWriter(needs) {
    const partitions = new MonthPartitions(needs, "event_blocks");
    return {
      batch: (lane, parts, fromOffset) => new EventRows(partitions, lane, parts, fromOffset),
      forget: () => partitions.forget(),
    };
  },

  factWriter(needs) {
    const [partitions, contexts] = [new MonthPartitions(needs, "fact_blocks"), new FactContexts()];
    return {
      run: (lane, parts, afterSequence) =>
        new FactRunRows((facts) => new FactBlocks(partitions, facts), contexts, lane, parts, afterSequence),
      forget() {
        partitions.forget();
        contexts.forget();
      },
    };
  },
};

function auditOf(audited: Audited): Audit {
  let cursors = 0;
  return {
    knows: auditFacts.knows.bind(null, audited),
    customers: auditFacts.customerSizes.bind(null, audited),
    contexts: auditFacts.sumFacts.bind(null, audited),
    sequenceBreaks: auditFacts.sequenceBreaks.bind(null, audited),
    ratedEvents: (customers, window) => auditEvents.ratedEvents(audited, `rated_${cursors++}`, customers, window),
    countEvents: auditEvents.countEvents.bind(null, audited),
    eachLostRecord: auditEvents.eachLostRecord.bind(null, audited),
    lostBilled: auditEvents.lostBilled.bind(null, audited),
    eachRepeat: auditEvents.eachRepeat.bind(null, audited),
    eachDifferingDay: (visit) => auditDays.eachDifferingDay(audited.tx, auditDays.daysInBlocks(audited.scope), visit),
  };
}

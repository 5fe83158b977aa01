import type { Sql } from "../../../infra/db/database.js";
import type { Audit } from "../audit.js";
import type { HistoryBackEnd } from "../history.js";
import type { Audited } from "../postgres/audit-conditions.js";
import { eachDifferingDay } from "../postgres/audit-days.js";
import { published, replayed } from "../postgres/explain-facts.js";
import { postgresHistory } from "../postgres/postgres-history.js";
import * as auditEvents from "./audit-events.js";
import * as auditFacts from "./audit-facts.js";
import * as auditLosses from "./audit-losses.js";
import { explainedRows } from "./explain-facts.js";
import * as findEvents from "./find-events.js";
import * as listRecords from "./list-records.js";
import * as mendTotals from "./mend-totals.js";
import { type Source, sourceIn } from "./progress.js";
import * as putRows from "./put-rows.js";
import * as readEvents from "./read-events.js";
import * as readFacts from "./read-facts.js";
import * as readVerdicts from "./read-verdicts.js";
import * as recoveredEvents from "./recovered-events.js";
import * as takeRows from "./take-rows.js";
import * as walletRows from "./wallet-rows.js";
import { eventWriter, factWriter } from "./writers.js";

/** Gives a function its source when it is called. */
function readingIn(
  tx: Sql,
): <Args extends unknown[], Result>(
  read: (source: Source, ...args: Args) => Result | Promise<Result>,
) => (...args: Args) => Promise<Result> {
  return (read) =>
    async (...args) =>
      read(await sourceIn(tx), ...args);
}

/** A row for each event and fact is in ClickHouse. The contexts and the kept sums are in Postgres, as on that back end. */
export const clickHouseHistory: HistoryBackEnd = {
  in(tx) {
    const [books, reading] = [postgresHistory.in(tx), readingIn(tx)];
    const { ownerOf, linesOf, adjustments, replayedBatch, dropReplayed, eraseGroups } = books.facts;
    return {
      events: {
        countByDay: books.events.countByDay,
        erase: books.events.erase,
        list: reading(listRecords.list),
        listBack: reading(listRecords.listBack),
        ofLane: reading(readEvents.ofLane),
        ofStretches: reading(readEvents.ofStretches),
        leastOffsets: reading(readEvents.leastOffsets),
        times: reading(readEvents.times),
        eachBillable: reading(readEvents.eachBillable),
        billable: reading(readEvents.billable),
        at: reading(findEvents.at),
        withId: reading(findEvents.withId),
        withIdentities: reading(findEvents.withIdentities),
        takenIn: reading(findEvents.takenIn),
        senders: reading(findEvents.senders),
        has: reading(findEvents.has),
        claimIdentities: reading(findEvents.claimIdentities),
        unrecovered: reading(recoveredEvents.unrecovered),
        recover: reading(recoveredEvents.recover),
      },
      facts: {
        ownerOf,
        linesOf,
        adjustments,
        replayedBatch,
        dropReplayed,
        eraseGroups,
        ofLane: reading(readFacts.ofLane),
        sumOfLine: reading(readFacts.sumOfLine),
        replayedDays: reading(readFacts.replayedDays),
        costByDay: reading(readFacts.costByDay),
        billedInGap: reading(readFacts.billedInGap),
        published: async (...args) => published(tx, explainedRows(await sourceIn(tx)), ...args),
        replayed: async (...args) => replayed(tx, explainedRows(await sourceIn(tx)), ...args),
      },
      rows: {
        read: (kind, scope) => takeRows.read(tx, kind, scope),
        put: (kind, rows) => putRows.put(tx, kind, rows),
        drop: reading(takeRows.drop),
        reclaim: () => takeRows.reclaim(tx),
      },
      totals: { ...books.totals, rebuild: reading(mendTotals.rebuild), mend: mendTotals.mend.bind(null, tx) },
      verdicts: {
        at: readVerdicts.verdictsAt.bind(null, tx),
        between: readVerdicts.verdictsBetween.bind(null, tx),
        countUnrated: readVerdicts.countUnrated.bind(null, tx),
      },
      wallet: {
        list: walletRows.list.bind(null, tx),
        ofFacts: walletRows.ofFacts.bind(null, tx),
        byDay: walletRows.byDay.bind(null, tx),
        unlikeSums: walletRows.unlikeSums.bind(null, tx),
      },
      audit: (scope, horizon) => auditOf({ tx, scope, horizon }),
    };
  },
  eventWriter,
  factWriter,
};

function auditOf(audited: Audited): Audit {
  const { tx, scope, horizon } = audited;
  const reading = readingIn(tx);
  return {
    customers: postgresHistory.in(tx).audit(scope, horizon).customers,
    knows: reading((source, customer) => auditFacts.knows(source, audited, customer)),
    contexts: reading((source, customers) => auditFacts.sumFacts(source, audited, customers)),
    sequenceBreaks: reading(auditFacts.sequenceBreaks),
    ratedEvents: reading((source, customers, window) => auditEvents.ratedEvents(source, audited, customers, window)),
    countEvents: reading((source) => auditEvents.countEvents(source, audited)),
    eachRepeat: reading((source, expiring, limit, visit) =>
      auditEvents.eachRepeat(source, audited, expiring, limit, visit),
    ),
    eachLostRecord: reading((source, visit) => auditLosses.eachLostRecord(source, audited, visit)),
    lostBilled: reading((source, customer, contexts) => auditLosses.lostBilled(source, audited, customer, contexts)),
    eachDifferingDay: reading(async (source, visit) =>
      eachDifferingDay(tx, await mendTotals.foundDays(source, scope), visit),
    ),
  };
}

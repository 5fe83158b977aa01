import type { Database, Sql } from "../../infra/db/database.js";
import { isCopying, isInClickHouse } from "./choose-history.js";
import { clickHouseHistory } from "./clickhouse/clickhouse-history.js";
import { guardArchived } from "./guard-archived.js";
import type { History, HistoryBackEnd } from "./history.js";
import { postgresHistory } from "./postgres/postgres-history.js";
import type { RowHistory } from "./rows.js";
import type { Batch } from "./writers.js";

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** These are in Postgres on either back end. */
const IN_THE_BOOKS = new Set([
  "of",
  "countBilled",
  "stalePeriods",
  "countByDay",
  "ownerOf",
  "linesOf",
  "adjustments",
  "replayedBatch",
  "dropReplayed",
  "erase",
  "eraseGroups",
]);
const WRITING = new Set(["recover", "claimIdentities", "rebuild", "mend"]);

/**
 * The one place that chooses a back end. A migration switches it while processes run, so each call asks the database
 * which it is, in the transaction in which it then reads.
 */
export function historyBackEnd(): HistoryBackEnd {
  return chosenHistory;
}

export function historyIn(tx: Sql): History {
  return chosenHistory.in(tx);
}

async function backEndIn(tx: Sql): Promise<HistoryBackEnd> {
  return (await isInClickHouse(tx)) ? clickHouseHistory : postgresHistory;
}

/** An object with the same methods as `like`, each of which is carried out by `call`. */
function forwarding<Part extends object>(like: Part, call: (name: string, args: unknown[]) => unknown): Part {
  const methods = Object.entries(like).map(([name, own]) => [
    name,
    IN_THE_BOOKS.has(name) ? own : (...args: unknown[]) => call(name, args),
  ]);
  return Object.fromEntries(methods);
}

/** Rows come and go under `lockArchive`, which a migration takes for each of its steps. */
function chosenRows(sql: Sql): RowHistory {
  const own = async (): Promise<RowHistory> => (await backEndIn(sql)).in(sql).rows;
  return {
    async *read(kind, scope) {
      yield* (await own()).read(kind, scope);
    },
    async put(kind, rows) {
      await (await own()).put(kind, rows);
      // The copy may have passed their places. A replay's facts move only after the switch.
      if (kind !== "replayed" && (await isCopying(sql))) await clickHouseHistory.in(sql).rows.put(kind, rows);
    },
    drop: async (scope) => (await own()).drop(scope),
    reclaim: async () => (await own()).reclaim(),
  };
}

const chosenHistory: HistoryBackEnd = {
  in(sql) {
    const { audit, rows: _, ...parts } = postgresHistory.in(sql);
    function within<Result>(name: string, work: (tx: Sql) => Promise<Result>): Promise<Result> {
      return "transaction" in sql ? (sql as Database).transaction(work, { snapshot: !WRITING.has(name) }) : work(sql);
    }
    const chosen = Object.entries(parts).map(([part, like]) => [
      part,
      forwarding(like, (name, args) =>
        within(name, async (tx) => {
          if (name === "recover") await tx.query("lock table recovered_events in row exclusive mode");
          const history = guardArchived(tx, (await backEndIn(tx)).in(tx));
          return (history[part as keyof typeof parts] as unknown as Methods)[name]?.(...args);
        }),
      ),
    ]);
    return {
      ...Object.fromEntries(chosen),
      rows: chosenRows(sql),
      audit(scope, horizon) {
        let own: Promise<object> | undefined;
        return forwarding(audit(scope, horizon), async (name, args) => {
          own ??= backEndIn(sql).then((backEnd) => backEnd.in(sql).audit(scope, horizon));
          return ((await own) as Methods)[name]?.(...args);
        });
      },
    };
  },

  eventWriter(needs) {
    const writers = new Writers(needs.db, (backEnd) => backEnd.eventWriter(needs));
    return { batch: (...args) => writers.checked((writer) => writer.batch(...args)), forget: () => writers.forget() };
  },

  factWriter(needs) {
    const writers = new Writers(needs.db, (backEnd) => backEnd.factWriter(needs));
    return {
      run(...args) {
        const batch = writers.checked((writer) => writer.run(...args));
        const { lane, afterSequence, lastSequence } = batch.own();
        return { ...batch, lane, afterSequence, lastSequence, committed: () => batch.own().committed() };
      },
      forget: () => writers.forget(),
    };
  },
};

/** A batch is made for the back end that was last seen, and made again if its transaction finds the other. */
class Writers<Writer extends { forget(): void }> {
  #last: { readonly backEnd: HistoryBackEnd; readonly writer: Writer };

  constructor(
    private readonly db: Sql,
    private readonly open: (backEnd: HistoryBackEnd) => Writer,
  ) {
    const backEnd = db.clickhouse ? clickHouseHistory : postgresHistory;
    this.#last = { backEnd, writer: open(backEnd) };
  }

  forget(): void {
    this.#last.writer.forget();
  }

  checked<Own extends Batch>(make: (writer: Writer) => Own): Batch & { own(): Own } {
    let [madeFor, own] = [this.#last.backEnd, make(this.#last.writer)];
    const follow = async (sql: Sql): Promise<void> => {
      const backEnd = await backEndIn(sql);
      if (backEnd === madeFor) return;
      if (backEnd !== this.#last.backEnd) this.#last = { backEnd, writer: this.open(backEnd) };
      [madeFor, own] = [backEnd, make(this.#last.writer)];
    };
    return {
      own: () => own,
      prepare: async () => {
        if (this.db.clickhouse) await follow(this.db);
        await own.prepare();
      },
      // A migration only ever switches to ClickHouse, which has nothing to prepare.
      async store(tx) {
        await follow(tx);
        await own.store(tx);
      },
    };
  }
}

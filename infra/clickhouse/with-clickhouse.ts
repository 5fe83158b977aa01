import type { Database, Sql } from "../db/database.js";
import type { ClickHouse } from "./clickhouse.js";

type Pool = Omit<Database, "apart" | "close">;

/** The same database, from which every transaction reaches ClickHouse too. They are closed together. */
export function withClickHouse(db: Database, clickhouse: ClickHouse, idleTransactionMs = 30_000): Database {
  const reaching = (pool: Pool): Pool => ({
    ...pool,
    clickhouse,
    transaction: (work, options) =>
      pool.transaction(
        (tx) =>
          work({
            ...tx,
            clickhouse: options?.snapshot ? keepingAlive(tx, clickhouse, idleTransactionMs / 3) : clickhouse,
          }),
        options,
      ),
  });
  const { apart } = db;
  return {
    ...reaching(db),
    apart: apart && ((connections) => reaching(apart(connections))),
    close: () => db.close().finally(clickhouse.close),
  };
}

/**
 * To Postgres, a transaction that waits for ClickHouse is idle, and so would be ended in a long read. This is only for
 * snapshots: any other transaction may hold locks that rating waits for, and must lose them if ClickHouse hangs.
 */
function keepingAlive(tx: Sql, clickhouse: ClickHouse, everyMs: number): ClickHouse {
  let dueMs = performance.now() + everyMs;
  async function awaited<Result>(answer: Promise<Result>): Promise<Result> {
    while (!(await settlesBy(answer, dueMs))) {
      await tx.query("select");
      dueMs = performance.now() + everyMs;
    }
    return answer;
  }
  return {
    ...clickhouse,
    query: <Row>(text: string) => awaited(clickhouse.query<Row>(text)),
    async *stream<Row>(text: string): AsyncGenerator<Row[]> {
      const pages = clickhouse.stream<Row>(text)[Symbol.asyncIterator]();
      try {
        for (let page = await awaited(pages.next()); !page.done; page = await awaited(pages.next())) yield page.value;
      } finally {
        // Not awaited: if Postgres was lost, a page is still on its way.
        pages.return?.().catch(() => undefined);
      }
    },
  };
}

function settlesBy(answer: Promise<unknown>, dueMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(dueMs - performance.now(), 0), false);
    function settled(): void {
      clearTimeout(timer);
      resolve(performance.now() < dueMs);
    }
    answer.then(settled, settled);
  });
}

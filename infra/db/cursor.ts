import type { Sql } from "./database.js";

const ROWS_PER_READ = 5000;

/** A query's rows, of which only one batch is in memory. Cursors that are open at once need different names. */
export class Cursor<Row> {
  #rows: Row[] = [];
  #place = 0;
  #isLast = false;

  private constructor(
    private readonly tx: Sql,
    private readonly name: string,
  ) {}

  static async open<Row>(tx: Sql, name: string, query: string, params: readonly unknown[]): Promise<Cursor<Row>> {
    await tx.query(`declare ${name} no scroll cursor for ${query}`, params);
    return new Cursor<Row>(tx, name);
  }

  /** At the end it closes. */
  async read(visit: (row: Row) => unknown): Promise<void> {
    for (;;) {
      for (; this.#place < this.#rows.length; this.#place++)
        if (visit(this.#rows[this.#place] as Row) === false) return;
      if (this.#isLast) return;
      [this.#rows, this.#place] = [await this.tx.query<Row>(`fetch ${ROWS_PER_READ} from ${this.name}`), 0];
      this.#isLast = this.#rows.length < ROWS_PER_READ;
      if (this.#isLast) await this.tx.query(`close ${this.name}`);
    }
  }

  async *pages(size: number): AsyncGenerator<Row[]> {
    for (;;) {
      const page: Row[] = [];
      await this.read((row) => page.length < size && page.push(row));
      if (page.length === 0) return;
      yield page;
    }
  }
}

export async function forEachRow<Row>(
  tx: Sql,
  name: string,
  query: string,
  params: readonly unknown[],
  visit: (row: Row) => void,
): Promise<void> {
  const cursor = await Cursor.open<Row>(tx, name, query, params);
  await cursor.read((row) => void visit(row));
}

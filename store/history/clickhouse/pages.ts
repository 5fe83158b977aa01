import { anyOf, type ClickHouse, literal } from "../../../infra/clickhouse/clickhouse.js";

const PAGE_ROWS = 20_000;
const GROWTH = 8;

export interface Paged<Row> {
  readonly columns: string;
  readonly from: string;
  readonly where: string;
  /** Selected columns. Rows that are equal in all of them are one row, inserted more than once. */
  readonly order: readonly (keyof Row & string)[];
  readonly isBack?: boolean;
  /** How many rows may be enough. */
  readonly wanted?: number;
}

/** A query's rows, each once. Every page is a query of its own, so the consumer may pause, or stop. */
export async function* pagesOf<Row>(clickhouse: ClickHouse, paged: Paged<Row>): AsyncGenerator<Row[]> {
  const { columns, from, where, order, isBack = false, wanted = PAGE_ROWS } = paged;
  // Spelled out, since a comparison of tuples reaches no index.
  const past = (last: Row): string =>
    anyOf(
      order.map((_, end) =>
        order
          .slice(0, end + 1)
          .map((name, index) => `${name} ${index < end ? "=" : isBack ? "<" : ">"} ${literal(last[name] as string)}`)
          .join(" and "),
      ),
    );
  let last: Row | undefined;
  for (let limit = Math.min(Math.max(wanted, 1), PAGE_ROWS); ; limit = Math.min(limit * GROWTH, PAGE_ROWS)) {
    const rows: Row[] = await clickhouse.query<Row>(
      `select ${columns} from ${from} where ${where} and ${last ? past(last) : "true"}
       order by ${order.map((name) => `${name}${isBack ? " desc" : ""}`)} limit ${limit}`,
    );
    if (rows.length > 0)
      yield rows.filter((row, index) => index === 0 || order.some((name) => row[name] !== rows[index - 1]?.[name]));
    if (rows.length < limit) return;
    last = rows.at(-1);
  }
}

export async function firstOf<Row>(pages: AsyncIterable<readonly Row[]>, limit = Infinity): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const page of pages) {
    for (const row of page) if (rows.length < limit) rows.push(row);
    if (rows.length >= limit) break;
  }
  return rows;
}

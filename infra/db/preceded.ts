import pg from "pg";

/** One that gives no rows, which the driver would take for those of the statement that follows. */
export interface Silent {
  readonly text: string;
  readonly params?: readonly unknown[];
}

/** Runs a statement in the same round trip as others before it. If one fails, the server passes over the rest. */
export function runPreceded(
  client: pg.Client,
  before: readonly Silent[],
  text: string,
  params: readonly unknown[],
): Promise<pg.QueryResult> {
  return new Promise((resolve, reject) => {
    const wired = before.map((statement) => ({ text: statement.text, values: statement.params?.map(onWire) }));
    const config = { text, values: [...params], queryMode: "extended" };
    const query = new pg.Query(config, (error, results) => (error ? reject(error) : resolve(lastOf(results))));
    const submit = query.submit.bind(query);
    query.submit = (connection) => {
      connection.stream.cork();
      for (const statement of wired) {
        connection.parse({ name: "", text: statement.text, types: [] }, true);
        connection.bind({ values: statement.values }, true);
        connection.execute({}, true);
      }
      submit(connection);
      connection.stream.uncork();
    };
    client.query(query);
  });
}

/** The driver gives a result for each statement. */
export function lastOf(results: pg.QueryResult | pg.QueryResult[]): pg.QueryResult {
  return [results].flat().at(-1) as pg.QueryResult;
}

function onWire(value: unknown): string | Buffer | null {
  if (typeof value === "number") return String(value);
  if (value === null || typeof value === "string" || Buffer.isBuffer(value)) return value;
  throw new TypeError("A deferred statement takes only text, numbers, bytes and null");
}

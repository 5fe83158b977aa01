// Builds invoices from Meterline's facts alone, in a Postgres database of its own. See README.md.
import { readFileSync } from "node:fs";
import { consumeFacts } from "meterline/facts";
import pg from "pg";

const { METERLINE_URL, METERLINE_API_KEY, KAFKA_BROKERS, SCHEMA_REGISTRY_URL, INVOICES_DATABASE_URL } = process.env;
const pool = new pg.Pool({ connectionString: INVOICES_DATABASE_URL });
pool.on("error", (error) => console.error(error.message));
await pool.query(readFileSync(new URL("schema.sql", import.meta.url), "utf8"));

/** One statement is one transaction: the change and the cursor are stored together or not at all. */
async function withCursor(cursor, change, value) {
  await pool.query(
    `with changed as (${change})
     insert into invoice_service.cursors values ($1, $2) on conflict (lane) do update set cursor = excluded.cursor`,
    [cursor.lane, JSON.stringify(cursor), value],
  );
}

const consumer = consumeFacts({
  url: METERLINE_URL,
  apiKey: METERLINE_API_KEY,
  kafka: KAFKA_BROKERS ? { brokers: KAFKA_BROKERS.split(",") } : undefined,
  schemaRegistryUrl: SCHEMA_REGISTRY_URL,
  store: {
    cursors: async () => (await pool.query("select cursor from invoice_service.cursors")).rows.map((row) => row.cursor),
    // The primary key refuses a batch that a second copy of the service has stored, and the consumer then reads on.
    commit: (facts, cursor) =>
      withCursor(
        cursor,
        `insert into invoice_service.facts
         select lane, sequence, "externalCustomerId", currency, "invoiceId", "billedPeriodStart", "periodId", "lineId",
                sign * "totalCost", sign * "creditAmount", "factCount"
         from json_to_recordset($3) as fact(
           lane int, sequence bigint, "externalCustomerId" text, currency text, "invoiceId" uuid,
           "billedPeriodStart" timestamptz, "periodId" uuid, "lineId" uuid, sign int, "totalCost" numeric,
           "creditAmount" numeric, "factCount" bigint)`,
        JSON.stringify(facts),
      ),
    rewind: (cursor) =>
      withCursor(cursor, "delete from invoice_service.facts where lane = $1 and sequence > $3", cursor.sequence),
  },
});

console.log("Reading facts. The invoices are in the view invoice_service.invoices.");
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => consumer.stop());
await consumer.done.finally(() => pool.end());

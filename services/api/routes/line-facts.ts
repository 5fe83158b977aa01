import { z } from "zod";
import { formatDecimal } from "../../../domain/values/index.js";
import {
  amountIn,
  type ExplainedFact,
  explainFacts,
  factFilterSchema,
  type LineOfInvoice,
  sumFacts,
} from "../../../store/explain/index.js";
import { changeOf } from "../../../store/history/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { decimalText } from "../schemas.js";
import { CSV, csvStream } from "../streamed-rows.js";

const NUMBERS = ["quantity", "covered", "billable", "amount"] as const;
const COLUMNS = [
  "factId",
  "time",
  "kind",
  "customer",
  "eventId",
  "eventType",
  "source",
  "charge",
  ...NUMBERS,
  "currency",
  "revision",
  "properties",
] as const;
const FACTS_PER_READ = 1000;

type Row = Record<(typeof COLUMNS)[number], string | number | null>;

export function addLineFactRoutes(app: App, runtime: Runtime): void {
  const config = { scope: "read" } as const;
  const { invoice, line } = factFilterSchema.shape;
  const querystring = z.object({ invoice: invoice.unwrap(), line: line.unwrap() });

  app.get(
    "/reconciliation/processed-facts/sum",
    {
      config,
      schema: {
        summary: "Count and add up the facts of an invoice's line",
        querystring,
        response: {
          200: z.object({
            facts: z.int(),
            quantity: decimalText,
            billable: decimalText,
            amount: decimalText.describe("What they add to the line, unrounded"),
          }),
        },
      },
    },
    ({ query }) => sumFacts(runtime.db, query),
  );

  async function* rowsOf(filter: LineOfInvoice): AsyncGenerator<Row[]> {
    let cursor: string | undefined;
    do {
      const page = await explainFacts(runtime, { ...filter, cursor, limit: FACTS_PER_READ });
      yield page.data.map((fact) => rowOf(filter.line, fact));
      cursor = page.next ?? undefined;
    } while (cursor !== undefined);
  }

  app.get(
    "/reconciliation/processed-facts/export",
    {
      config,
      schema: {
        summary: "The facts of an invoice's line as CSV, signed so that each column adds up",
        querystring,
        response: { 200: { description: "One row for each fact", content: { "text/csv": { schema: z.string() } } } },
      },
    },
    async ({ query }, reply) => reply.type(CSV).send((await csvStream(rowsOf(query), COLUMNS, NUMBERS)) as never),
  );
}

function rowOf(line: string, fact: ExplainedFact): Row {
  const { quantity, covered, billable, cost, credit } = changeOf(fact);
  return {
    factId: fact.factId,
    time: fact.eventTime,
    kind: fact.sign < 0 ? "reversal" : fact.kind,
    customer: fact.externalCustomerId,
    eventId: fact.rawEventId,
    eventType: fact.eventCode,
    source: fact.source,
    charge: fact.chargeId,
    quantity: formatDecimal(quantity),
    covered: formatDecimal(covered),
    billable: formatDecimal(billable),
    amount: formatDecimal(amountIn(line, fact, { cost, credit })),
    currency: fact.currency,
    revision: fact.revision,
    properties: fact.rawEvent?.properties ? JSON.stringify(fact.rawEvent.properties) : null,
  };
}

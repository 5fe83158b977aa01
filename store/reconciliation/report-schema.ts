import { z } from "zod";
import { discrepancySchema } from "./discrepancy.js";

const decimalText = z.string().meta({ format: "decimal" });
const money = z.object({ totalCost: decimalText, walletDebitAmount: decimalText, accruedAmount: decimalText });
const oneCurrency = decimalText.nullable().describe("Null where there are several currencies");

const figuresSchema = z.object({
  events: z.object({ read: z.int(), rated: z.int(), unrated: z.int(), duplicate: z.int(), rejected: z.int() }),
  rawQuantity: decimalText.describe("The sum of the rated events' own quantity"),
  factCount: z.int(),
  replayedFactCount: z.int(),
  highestRevision: z.int(),
  derivedQuantity: decimalText,
  billableQuantity: decimalText,
  currency: z.string().nullable(),
  totalCost: oneCurrency,
  walletDebitAmount: oneCurrency,
  accruedAmount: oneCurrency,
  byCurrency: z.record(z.string(), money),
  eventFactDelta: z.int().describe("factCount less events.read, and the sum of deltaExplanation"),
  deltaExplanation: z.object({
    notRated: z.int(),
    ratedByReplay: z.int(),
    unratedByReplay: z.int(),
    furtherLines: z.int(),
    withoutEvent: z.int(),
  }),
});

const repeatSchema = z.object({
  customer: z.string(),
  source: z.string(),
  type: z.string(),
  id: z.string(),
  records: z.int(),
  rated: z.int().describe("How many of the records are billed"),
  lastTime: z.string(),
});

export const reconciliationSchema = z
  .object({
    balanced: z.boolean().describe("Nothing that was compared differs"),
    complete: z.boolean().describe("Nothing that is on its way was left out"),
    lag: z.int(),
    ...figuresSchema.shape,
    checked: z.object({ periods: z.int(), invoices: z.int() }),
    leftOut: z.object({
      lanes: z.array(z.object({ lane: z.int(), fromOffset: z.int(), unstoredFacts: z.int() })),
      periodCount: z.int().describe("Periods that could not be compared with their raw events this time"),
      periods: z.array(z.object({ customer: z.string(), periodId: z.string(), periodStart: z.string() })),
      archivedPeriodCount: z.int().describe("Periods whose events and facts are in the archive, and in no figure"),
      archivedUntil: z.string().nullable().describe("Before this time, some events and facts are in the archive"),
    }),
    gaps: z
      .array(z.object({ lane: z.int(), fromOffset: z.int(), toOffset: z.int().nullable(), rated: z.boolean() }))
      .describe("Records that Kafka lost, and that an operator went on without. They are in no count"),
    discrepancyCount: z.int(),
    discrepancies: z.array(discrepancySchema).describe("The first 1,000"),
    repeats: z.object({ count: z.int(), latest: z.array(repeatSchema) }),
  })
  .meta({ id: "Reconciliation" });

export type Money = z.output<typeof money>;
export type Figures = z.output<typeof figuresSchema>;
export type Reconciliation = z.output<typeof reconciliationSchema>;

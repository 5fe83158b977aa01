import { z } from "zod";

const decimalText = z.string().meta({ format: "decimal" });
const difference = decimalText.describe("Ours less theirs");

export const STATUSES = ["agrees", "differs", "onlyOurs", "onlyTheirs"] as const;

const lineSchema = z.object({
  line: z.string().nullable().describe("Our charge or line kind; null where we have no such line"),
  theirLine: z.string().nullable(),
  ours: decimalText.nullable(),
  theirs: decimalText.nullable(),
  difference: difference.nullable().describe("Ours less theirs; null where they gave no lines"),
  ourQuantity: decimalText.nullable(),
  theirQuantity: decimalText.nullable(),
});

const periodSchema = z.object({
  customer: z.string(),
  periodStart: z.string().describe("Ours, or as they wrote it where we have no such period"),
  currency: z.string().nullable(),
  status: z.enum(STATUSES),
  ours: decimalText.nullable(),
  theirs: decimalText.nullable(),
  difference,
  invoices: z.array(z.string()).describe("The ids of ours"),
  draft: z.boolean().describe("Whether one of ours can still change"),
  references: z.array(z.string()).describe("Of theirs"),
  note: z.string().nullable().describe("A likely cause, for people"),
  lines: z.array(lineSchema),
});

export const comparisonSchema = z
  .object({
    agrees: z.boolean(),
    tolerance: decimalText,
    counts: z.record(z.enum(STATUSES), z.int()),
    totals: z.array(z.object({ currency: z.string().nullable(), ours: decimalText, theirs: decimalText, difference })),
    periods: z.array(periodSchema).describe("By customer, then start"),
  })
  .meta({ id: "Comparison" });

export type Comparison = z.output<typeof comparisonSchema>;
export type ComparedPeriod = z.output<typeof periodSchema>;
export type ComparedLine = z.output<typeof lineSchema>;

import { z } from "zod";
import { decimalSchema, nameSchema, percentSchema, positiveSchema } from "../documents/index.js";
import type { Aggregation } from "./aggregation.js";
import { average } from "./aggregations/average.js";
import { count } from "./aggregations/count.js";
import { countUnique } from "./aggregations/count-unique.js";
import { latest } from "./aggregations/latest.js";
import { max } from "./aggregations/max.js";
import { min } from "./aggregations/min.js";
import { sum } from "./aggregations/sum.js";
import { timeWeighted } from "./aggregations/time-weighted.js";
import { weightedSum } from "./aggregations/weighted-sum.js";
import { filterSchema } from "./filter.js";

/** Any meter may have a multiplier, so `sumWithMultiplier` is a sum that must have one. */
export const AGGREGATIONS = {
  sum,
  count,
  max,
  min,
  average,
  latest,
  countUnique,
  sumWithMultiplier: sum,
  weightedSum,
  timeWeighted,
} as const satisfies Record<string, Aggregation>;

export type AggregationName = keyof typeof AGGREGATIONS;

export const meterSchema = z
  .strictObject({
    event: nameSchema.describe("The type of the events that feed this meter"),
    aggregation: z.enum(Object.keys(AGGREGATIONS) as AggregationName[]),
    value: nameSchema.optional().describe("The property that holds the number; by default the event's quantity"),
    default: decimalSchema.optional().describe("Stands in for a missing number"),
    unique: nameSchema.optional().describe("countUnique: the property whose distinct values are counted"),
    weight: nameSchema.optional().describe("weightedSum: the property that each value is multiplied by"),
    resource: nameSchema.optional().describe("timeWeighted: the property that names what has a level of its own"),
    unit: z
      .enum(["cycle", "day", "hour", "second"])
      .optional()
      .describe("timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle"),
    multiplier: decimalSchema.optional().describe("Scales the period's quantity"),
    where: filterSchema.optional(),
    round: z.strictObject({ to: positiveSchema, mode: z.enum(["up", "down", "nearest"]) }).optional(),
    eventMinimum: decimalSchema.optional().describe("The least that an event counts for, after rounding"),
    window: z.enum(["hour", "day"]).optional().describe("Aggregate each window, then combine them by `rollup`"),
    rollup: z.enum(["sum", "max", "average", "percentile"]).optional(),
    percentile: percentSchema.optional(),
  })
  .superRefine((meter, context) => {
    const fault = (field: string, message: string): void =>
      context.addIssue({ code: "custom", path: [field], message });
    const exactlyWhen = (field: keyof typeof meter, needed: boolean, owner: string): void => {
      if (needed && meter[field] === undefined) fault(field, `is required with ${owner}`);
      if (!needed && meter[field] !== undefined) fault(field, `has a meaning only with ${owner}`);
    };
    exactlyWhen("unique", meter.aggregation === "countUnique", "aggregation: countUnique");
    exactlyWhen("weight", meter.aggregation === "weightedSum", "aggregation: weightedSum");
    exactlyWhen("percentile", meter.rollup === "percentile", "rollup: percentile");
    if (meter.aggregation === "sumWithMultiplier") exactlyWhen("multiplier", true, "aggregation: sumWithMultiplier");
    if (meter.aggregation !== "timeWeighted") {
      for (const field of ["resource", "unit"] as const) exactlyWhen(field, false, "aggregation: timeWeighted");
    } else if (meter.window !== undefined) {
      fault("window", "cannot go with aggregation: timeWeighted, which counts time by its unit");
    }
    if (meter.window === undefined) exactlyWhen("rollup", false, "a window");
  });

export type MeterSpec = z.output<typeof meterSchema>;

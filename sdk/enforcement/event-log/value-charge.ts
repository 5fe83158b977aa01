import { type BilledLine, groupKeyOf, reckon, roundDeductions } from "../../../domain/billing/index.js";
import { byKey } from "../../../domain/values/index.js";
import { measureCharges } from "./measure-charge.js";
import type { Recorder } from "./recorder.js";
import type { PricedPeriod } from "./schedules.js";

/** The charge's usage lines, and what closing the period would add to them: flat amounts, bounds and discounts. */
export async function valueCharge(recorder: Recorder, priced: PricedPeriod, charge: string): Promise<BilledLine[]> {
  const { period, terms } = priced;
  await measureCharges(recorder, priced, [charge]);
  // Under the default plan, a period in which no charge has usage owes nothing.
  for (const other of period.subscriptionId === null ? terms.runs.keys() : []) {
    if (period.lines.size === 0 && other !== charge) await measureCharges(recorder, priced, [other]);
  }
  const { lines, charges, deductions } = reckon(terms, period.lines);
  const own = lines.filter(({ name }) => name.charge === charge);
  const usage = own
    .filter(({ name }) => name.kind === "usage")
    .map((line) => [groupKeyOf(line.name.group), line] as const);
  const alone = charges.filter((total) => total.charge === charge);
  const shares = deductions.map(({ line, shareOf }) => ({
    line: { ...line, valuation: { ...line.valuation, cost: shareOf(alone) } },
    shareOf,
  }));
  return [
    ...usage.sort(byKey).map(([, line]) => line),
    ...own.filter(({ name }) => name.kind !== "usage" && name.kind !== "discount"),
    ...roundDeductions(shares, alone, period.currency).filter(({ valuation }) => valuation.cost !== 0n),
  ];
}

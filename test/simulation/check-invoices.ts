import type { Fact } from "../../domain/facts/fact.js";
import { formatInstant } from "../../domain/values/instant.js";
import type { ModelInvoice } from "../model/compute-books.js";
import { exact, sum, toMinor, ZERO } from "../model/exact.js";
import { type Audit, addUp } from "./audit.js";
import { microsOf } from "./model-books.js";
import { AMPLE_GRANT } from "./operator.js";
import type { StoredPeriod } from "./read-books.js";

/** Final invoices are numbered without gaps, have never changed, and are made of the facts billed in them. */
export function checkFinals({ history, books, findings }: Audit): void {
  const finals = books.invoices.filter(({ status }) => status === "final");
  const numbers = finals.map(({ number }) => number as number).sort((a, b) => a - b);
  findings.same(
    "The invoice numbers",
    numbers,
    Array.from(finals, (_, index) => index + 1),
  );
  for (const [id, first] of history.finals)
    findings.same(
      `Final invoice ${id}`,
      finals.find((invoice) => invoice.id === id),
      JSON.parse(first),
    );
  for (const { id, lines, total, currency } of finals) {
    const billed = books.facts.filter(({ invoiceId }) => invoiceId === id);
    const counts = billed.filter(({ kind }) => kind === "periodClosed").map(({ factCount }) => factCount);
    findings.same(`The counts that close invoice ${id}`, counts, [billed.length - 1]);
    findings.equal(`The total of invoice ${id}`, total, sum(lines.map(({ amount }) => exact(amount))));
    for (const line of lines) {
      findings.same(
        `The amount of line ${line.id}`,
        line.amount,
        toMinor(exact(line.exactAmount), currency).toFixed(2),
      );
      if (line.kind === "adjustment" || line.kind === "credit") continue;
      const own = billed.filter(({ lineId }) => lineId === line.id);
      findings.equal(`The facts of line ${line.id}`, addUp(own, "totalCost"), line.exactAmount);
    }
  }
}

/** Each period's facts, as a consumer has them, and its invoice with its later adjustments, against the model. */
export function checkPeriods(audit: Audit, consumed: readonly Fact[]): void {
  const { books, model, findings } = audit;
  const unmatched = new Set(model.invoices);
  for (const period of books.periods) {
    const expected = model.invoices.find(
      ({ customer, periodStart, periodEnd }) =>
        !period.retired &&
        customer === period.customer &&
        microsOf(periodStart) === period.startUs &&
        microsOf(periodEnd) === period.endUs,
    );
    findings.expect(expected === undefined || unmatched.delete(expected), `Period ${period.id} is there twice`);
    checkPeriod(
      audit,
      period,
      consumed.filter(({ periodId }) => periodId === period.id),
      expected,
    );
  }
  for (const { customer, periodStart, periodEnd, lines } of unmatched) {
    findings.problems.push(`${customer} has no period from ${periodStart} to ${periodEnd}`);
    for (const { quantity = "0" } of lines) findings.unitsLost = findings.unitsLost.plus(exact(quantity).abs());
  }
}

/** With nothing `expected`, the period must cost nothing. */
function checkPeriod(
  { history, books, findings }: Audit,
  period: StoredPeriod,
  facts: Fact[],
  expected?: ModelInvoice,
): void {
  const name = `${period.customer} from ${formatInstant(period.startUs)} (${period.id})`;
  const lines = expected?.lines.filter(({ kind }) => kind === "usage") ?? [];
  for (const charge of new Set([...lines.map((line) => line.charge), ...facts.map(({ chargeId }) => chargeId)])) {
    const counted = addUp(
      facts.filter(({ chargeId, lineKind }) => chargeId === charge && lineKind === "usage"),
      "transformedQuantity",
    );
    const due = sum(lines.filter((line) => line.charge === charge).map(({ quantity }) => exact(quantity ?? 0)));
    findings.equal(`The ${charge} of ${name}`, counted, due);
    if (counted.lt(due)) findings.unitsLost = findings.unitsLost.plus(due.minus(counted));
    else findings.unitsDoubled = findings.unitsDoubled.plus(counted.minus(due));
  }

  const invoice = books.invoices.find(({ id }) => id === period.id);
  const isFinal = invoice?.status === "final";
  findings.equal(
    `The facts of ${name}`,
    addUp(facts, "totalCost"),
    expected?.[isFinal ? "exactCost" : "exactUsageCost"] ?? ZERO,
  );
  const own = invoice?.lines.filter(({ kind }) => kind !== "adjustment") ?? [];
  const later = books.invoices
    .flatMap((each) => each.lines)
    .filter(({ corrects }) => corrects?.invoiceId === period.id);
  const billed = sum([...own, ...later].map(({ amount }) => exact(amount)));
  const credit = isFinal
    ? addUp(facts, "creditAmount")
    : exact(own.find(({ kind }) => kind === "credit")?.amount ?? 0).neg();
  findings.equal(`The bill before credit of ${name}`, billed.plus(credit), expected?.totalBeforeCredit ?? ZERO);
  // What a grant pays depends on order, unless it was there from the start and cannot run out.
  const grants = history.grants.filter(({ customer }) => customer === period.customer);
  if (expected && !grants.every(({ amount, beforeUsage }) => amount === AMPLE_GRANT && beforeUsage)) return;
  findings.equal(`The bill of ${name}`, billed, expected?.total ?? ZERO);
  if (isFinal)
    findings.equal(`What the wallet paid of ${name}`, addUp(facts, "walletDebitAmount"), expected?.drawn ?? ZERO);
}

import type { Fact } from "../../domain/facts/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { microsOf } from "../model/calendar.js";
import type { ModelInvoice } from "../model/compute-books.js";
import { exact, sum, toMinor, toTwelve, ZERO } from "../model/exact.js";
import { type Audit, addUp } from "./audit.js";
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
  for (const [id, first] of history.finals) {
    // It is the one field that changes, and so is not stored with the invoice.
    const { paymentStatus, ...frozen }: { paymentStatus?: string; id?: string } =
      finals.find((each) => each.id === id) ?? {};
    findings.same(`Final invoice ${id}`, frozen, JSON.parse(first));
  }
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

/**
 * Each period's facts, as a consumer has them, and its invoice with its later adjustments, against the model.
 * Returns how many were compared after credit.
 */
export function checkPeriods(audit: Audit, consumed: readonly Fact[]): number {
  let afterCredit = 0;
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
    const withCredit = !expected || hasOneRightCredit(audit, period);
    if (expected && withCredit) afterCredit += 1;
    checkPeriod(
      audit,
      period,
      consumed.filter(({ periodId }) => periodId === period.id),
      expected,
      withCredit,
    );
  }
  for (const { customer, periodStart, periodEnd, lines } of unmatched) {
    findings.problems.push(`${customer} has no period from ${periodStart} to ${periodEnd}`);
    for (const { quantity = "0" } of lines) findings.unitsLost = findings.unitsLost.plus(exact(quantity).abs());
  }
  return afterCredit;
}

/**
 * A final invoice keeps its credit. So once a grant has run out, what a cycle gets of it depends on when its corrections
 * came, unless it and each cycle before it were last settled before any later one closed.
 */
function hasOneRightCredit({ history, books, model }: Audit, { customer, startUs }: StoredPeriod): boolean {
  const ranOut = history.grants.some((grant) => {
    let used = ZERO;
    const own = books.transactions.filter((each) => each.customer === customer && each.grantId === grant.id);
    return own.some(({ amount }) => {
      used = used.plus(amount);
      return used.gte(grant.amount);
    });
  });
  if (!ranOut && !model.wallets.get(customer)?.usedUp) return true;
  const periods = books.periods.filter((period) => period.customer === customer);
  const settledUs = ({ id, billedIn }: StoredPeriod) =>
    periods.find((each) => each.id === (billedIn ?? id))?.closedUs ?? Infinity;
  return periods
    .filter((earlier) => earlier.startUs <= startUs || earlier.retired)
    .every((earlier) =>
      periods.every(
        (later) =>
          later === earlier ||
          (later.startUs < earlier.startUs && !earlier.retired) ||
          (later.closedUs ?? Infinity) >= settledUs(earlier),
      ),
    );
}

/** With nothing `expected`, the period must cost nothing. */
function checkPeriod(
  { books, findings }: Audit,
  period: StoredPeriod,
  facts: Fact[],
  expected: ModelInvoice | undefined,
  withCredit: boolean,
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
  const cost = expected?.[isFinal ? "exactCost" : "exactUsageCost"] ?? ZERO;
  findings.same(`The facts of ${name}`, toTwelve(addUp(facts, "totalCost")), toTwelve(cost));
  const billed = books.invoices.flatMap((each) =>
    each.lines.filter(({ corrects }) => (corrects?.invoiceId ?? each.id) === period.id),
  );
  const total = (some: typeof billed) => sum(some.map(({ amount }) => exact(amount)));
  const beforeCredit = total(billed.filter(({ kind }) => kind !== "credit"));
  findings.equal(`The bill before credit of ${name}`, beforeCredit, expected?.totalBeforeCredit ?? ZERO);
  if (!withCredit) return;
  findings.equal(`The bill of ${name}`, total(billed), expected?.total ?? ZERO);
  // A correction's credit is put in order when the invoice that carries it closes.
  if (books.invoices.find(({ id }) => id === (period.billedIn ?? period.id))?.status !== "final") return;
  const drawn = toTwelve(expected?.drawn ?? ZERO);
  findings.same(`What the wallet paid of ${name}`, toTwelve(addUp(facts, "walletDebitAmount")), drawn);
}

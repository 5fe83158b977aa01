import type { Journal } from "../accounts/journal.js";
import { type Line, lineOf, NOTHING, termLine } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { emit } from "../pipeline/emit.js";
import { NO_MOVEMENTS } from "../pipeline/settle.js";
import { roundMoney } from "../values/currency.js";
import { type Decimal, max, min, sumOf } from "../values/decimal.js";
import { draw, drawnBy, type Movement, refund } from "../wallet/draws.js";
import { type Grant, isValidAt, mayPay } from "../wallet/grant.js";
import { type ChargeTotal, linesByCharge, netOf } from "./reckon.js";

interface Payable extends ChargeTotal {
  readonly lines: readonly Line[];
  /** Its usage after its maximum and discounts. Grants pay no minimum. */
  readonly payable: Decimal;
}

/** Refunds what a maximum or a discount took off, draws on the wallet once more, and sets the invoice's credit line. */
export function applyCredit(journal: Journal, period: Period, totals: readonly ChargeTotal[]): void {
  const { grants } = period.account;
  if (grants.length === 0) return;
  const usageLines = linesByCharge([...period.lines.values()].filter((line) => line.kind === "usage"));
  const charges = totals.map((total): Payable => {
    return { ...total, lines: usageLines.get(total.charge) ?? [], payable: max(min(total.usage, netOf(total)), 0n) };
  });
  // A grant made after the close does not pay for what was already invoiced.
  const usable = (grant: Grant): boolean =>
    isValidAt(grant, period.endUs - 1) && (grant.periodId !== null || grant.createdUs <= (period.closedUs ?? Infinity));

  function move(line: Line, movements: readonly Movement[]): Decimal {
    if (movements.length > 0) emit(journal, line, line.emitted, { kind: "credit", movements });
    return sumOf(movements, (movement) => movement.amount);
  }
  for (const { lines, payable } of charges) {
    let excess = sumOf(lines, drawnBy) - payable;
    for (const line of lines.toReversed()) excess += move(line, refund(journal, line, min(excess, drawnBy(line))));
  }
  for (const { lines, payable } of charges) {
    let unpaid = payable - sumOf(lines, drawnBy);
    for (const line of lines) {
      unpaid -= move(line, draw(journal, line, min(unpaid, line.emitted.cost - drawnBy(line)), usable));
    }
  }

  const eligible = charges.filter(({ charge, lines, payable }) => {
    const drew = lines.some((line) => line.draws.length > 0);
    return payable > 0n && (drew || grants.some((grant) => usable(grant) && mayPay(grant, period, charge)));
  });
  const credit = creditFor(eligible, period.currency);
  const name = termLine("credit");
  if (credit === (period.lines.get(name.key)?.emitted.credit ?? 0n)) return;
  emit(journal, lineOf(period, name), { ...NOTHING, credit }, { kind: "credit", movements: NO_MOVEMENTS });
}

/** The total drawn, rounded once and at most the rounded lines that it may pay; all of them when it pays in full. */
function creditFor(eligible: readonly Payable[], currency: string): Decimal {
  const round = (amount: Decimal): Decimal => roundMoney(amount, currency);
  const drawn = sumOf(eligible, ({ lines }) => sumOf(lines, drawnBy));
  const raised = eligible.filter(({ bound }) => bound > 0n);
  const others = eligible.filter(({ bound }) => bound <= 0n);
  const discountLines = (others[0]?.discounts ?? []).map((_, rank) =>
    sumOf(others, (total) => total.discounts[rank] ?? 0n),
  );
  const roundedLines =
    sumOf(raised, (total) => total.roundedUsage + round(total.payable - total.usage)) +
    sumOf(others, (total) => total.roundedUsage + round(total.bound)) +
    sumOf(discountLines, round);
  const paidInFull = drawn === sumOf(eligible, (total) => total.payable);
  return max(paidInFull ? roundedLines : min(round(drawn), roundedLines), 0n);
}

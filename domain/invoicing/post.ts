import {
  type Account,
  debit,
  drawnBy,
  emit,
  followTerms,
  type Journal,
  type Line,
  lineOf,
  type Movement,
  type Period,
  refund,
  settle,
  termsOf,
} from "../accounts/index.js";
import {
  type Bill,
  type BilledLine,
  isEntry,
  isSameValuation,
  NOTHING,
  type Payment,
  plus,
  type Valuation,
} from "../billing/index.js";
import { type Decimal, max, min } from "../values/index.js";
import { bySide, linesPaid } from "../wallet/index.js";

/** A line whose facts do not add up to what it is worth. */
export interface Difference {
  readonly line: Line;
  readonly worth: Valuation;
  readonly billed: BilledLine | undefined;
}

/** Emits the difference between what the bill says and what the period's facts say so far. */
export function post(journal: Journal, period: Period, { lines, payments }: Bill): void {
  followTerms(journal, period);
  const changes = differences(journal, period, lines);
  for (const change of changes) if (change.line.kind !== "credit") correct(journal, change, undefined);
  pay(journal, period, [...payments, ...(period.variance?.payments ?? [])]);
  for (const change of changes) if (change.line.kind === "credit") correct(journal, change, undefined);
}

/** Gives the period the lines that it lacks, and tells each its part. A line that is not billed is worth nothing. */
export function differences(journal: Journal, period: Period, lines: readonly BilledLine[]): Difference[] {
  const billedAs = new Map(lines.map((billed) => [lineOf(period, billed.name), billed]));
  return [...period.lines.values()].flatMap((line): Difference[] => {
    if (isEntry(line.kind, line.group)) return [];
    const billed = billedAs.get(line);
    if (billed && (billed.part?.fromUs !== line.part?.fromUs || billed.part?.toUs !== line.part?.toUs)) {
      line.part = billed.part;
      journal.lines.add(line);
    }
    const worth = worthOf(line, billed?.valuation ?? NOTHING);
    // A charge with a rated event has a line on the invoice, even at zero, and invoices are made of facts.
    const isUnseen = line.tally.count > 0 && !line.stored && line.scope === undefined;
    return isUnseen || !isSameValuation(worth, line.emitted) ? [{ line, worth, billed }] : [];
  });
}

/** What a line's facts are to add up to, where today's rules give it this valuation. */
export function worthOf({ period, key }: Line, valuation: Valuation): Valuation {
  const variance = period.variance?.lines.get(key);
  return variance ? plus(valuation, variance) : valuation;
}

/** A rise draws on the grants that are valid at `timeUs`, if that is given. */
export function correct(journal: Journal, { line, worth, billed }: Difference, timeUs: number | undefined): void {
  const isDueAtZero = billed ? !billed.fed : line.emitted.quantity === 0n;
  const kind = line.kind !== "usage" ? line.kind : isDueAtZero ? "fee" : "correction";
  const movements = settle(journal, line, worth.cost, timeUs);
  emit(journal, line, worth, { kind, movements, unitCost: billed?.unitCost });
}

/** Moves the wallet until each grant has paid this much of each charge. Refunds come first. */
function pay(journal: Journal, period: Period, payments: readonly Payment[]): void {
  if (period.account.grants.length === 0) return;
  const terms = period.retired || period.variance ? undefined : termsOf(journal.catalogs, period);
  const sets = linesPaid(period, payments).flatMap((set) => (terms?.isPartlyFree ? bySide(terms, set) : [set]));
  const charges = sets.map(({ lines, payments: own }) => {
    const owed = new Map<string, Decimal>();
    const add = (grantId: string, amount: Decimal): unknown => owed.set(grantId, (owed.get(grantId) ?? 0n) + amount);
    for (const { grantId, amount } of own) add(grantId, amount);
    for (const { draws } of lines) for (const { grantId, amount } of draws) add(grantId, -amount);
    return { lines, owed };
  });
  for (const { lines, owed } of charges) {
    for (const [grantId, amount] of owed) if (amount < 0n) takeBack(journal, lines, grantId, -amount);
  }
  for (const { lines, owed } of charges) {
    for (const line of lines) {
      const movements: Movement[] = [];
      for (const [grantId, rest] of owed) {
        const amount = min(rest, max(line.emitted.cost, 0n) - drawnBy(line));
        if (amount <= 0n) continue;
        owed.set(grantId, rest - amount);
        movements.push(debit(journal, line, grantId, amount));
      }
      if (movements.length > 0) emit(journal, line, line.emitted, { kind: "credit", movements });
    }
  }
}

/** A grant that has shrunk, or that an earlier cycle has claimed, takes back what open periods drew last. */
export function reclaim(journal: Journal, { grants, periods }: Account): void {
  for (const grant of grants.filter(({ used, amount }) => used > amount)) {
    const open = periods.filter(({ closedUs }) => closedUs === null).sort((a, b) => a.startUs - b.startUs);
    takeBack(
      journal,
      open.flatMap(({ lines }) => [...lines.values()]),
      grant.id,
      grant.used - grant.amount,
    );
  }
}

function takeBack(journal: Journal, lines: readonly Line[], grantId: string, total: Decimal): void {
  let rest = total;
  for (const line of lines.toReversed()) {
    const movements = refund(journal, line, rest, grantId);
    if (movements.length > 0) emit(journal, line, line.emitted, { kind: "credit", movements });
    for (const { amount } of movements) rest += amount;
  }
}

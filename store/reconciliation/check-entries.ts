import type { Period } from "../../domain/accounts/index.js";
import { advanceOf, cycleAt, spansOf, toDecimal } from "../../domain/audit/index.js";
import type { Group } from "../../domain/facts/index.js";
import { type Decimal, grouped, roundMoney, sumOf } from "../../domain/values/index.js";
import type { Agreed } from "./agreements.js";
import type { CheckedLine } from "./check-lines.js";
import type { Contracts, SettledRow } from "./contracts.js";
import type { DiscrepancyCode, Findings } from "./discrepancy.js";

/** What one entry is to come to, by the table that says so. */
interface Due {
  readonly name: string;
  readonly amount: Decimal;
}

/** A line that the close adds to the bill. Its group says what it is for. */
export function isEntryLine(kind: string | null, group: Group): boolean {
  return kind !== "usage" && Object.keys(group).length > 0;
}

const nameOf = ({ kind, group }: Pick<CheckedLine, "kind" | "group">): string =>
  `${kind} ${Object.entries(group).flat().join(" ")}`;

/** By the name in an entry's group. */
const CODES: Readonly<Record<string, DiscrepancyCode>> = {
  absorbs: "settledMismatch",
  commitment: "settledMismatch",
  grant: "settledMismatch",
  members: "sectionMismatch",
  payer: "sectionMismatch",
};

/** Holds a closed period's entries to the items, the invoices that it deducts, its sections and what it has settled. */
export function checkEntries(
  findings: Findings,
  contracts: Contracts,
  agreed: Agreed,
  period: Period,
  entries: readonly CheckedLine[],
): void {
  const { account, currency } = period;
  const place = { customer: account.customer, period };
  const settled = (contracts.settled.get(account.customer) ?? []).filter(({ periodId }) => periodId === period.id);
  const due = grouped([...enteredOn(contracts, period), ...settled.flatMap(dueFor)], ({ name }) => name);
  const billed = grouped(
    entries.filter(({ group }) => group.advance === undefined),
    nameOf,
  );
  for (const name of new Set([...due.keys(), ...billed.keys()])) {
    const [line] = billed.get(name) ?? [];
    const [, what = ""] = name.split(" ");
    const found = line === undefined ? 0n : what === "grant" ? -line.wallet : line.cost - line.credit;
    const expected = [`The entry "${name}"`, sumOf(due.get(name) ?? [], ({ amount }) => amount)] as const;
    const at = { ...place, lineId: line?.id };
    if (!findings.compare(CODES[what] ?? "entryMismatch", at, expected, ["the facts'", found])) continue;
    // A grant's line is what it has paid in all, rounded, less what its earlier lines were.
    if (line && what === "grant" && roundMoney((line.credit - line.wallet) / 2n, currency) !== 0n)
      findings.compare("entryMismatch", at, ["What the grant paid", line.wallet], ["its line", line.credit]);
  }
  const advance = sumOf(entries, ({ group, cost }) => (group.advance === undefined ? 0n : cost));
  findings.compare(
    "entryMismatch",
    place,
    ["The fees in advance", advanceDue(agreed, period) ?? advance],
    ["the facts'", advance],
  );
}

function enteredOn({ items, sections, hosted, commitmentsOf }: Contracts, period: Period): Due[] {
  const { id, account, payer } = period;
  const own = (items.get(account.customer) ?? []).filter((item) => item.period.id === id);
  const sides = account.periods.filter(({ cycleId }) => cycleId === id);
  return [
    ...own.map(({ kind, id: item, amount }) => {
      const term =
        kind === "commitment" && commitmentsOf(account.customer, Infinity, 0).find((each) => each.id === item);
      return {
        name: `${kind === "grant" ? "credit" : kind} item ${item}`,
        amount: term ? toDecimal(term.amount) : amount,
      };
    }),
    ...sides.map(({ id: side, kind, lines }) => {
      const amount = -sumOf(lines.values(), ({ emitted }) => emitted.cost);
      return { name: `${kind === "advance" ? "fee" : kind} deducts ${side}`, amount };
    }),
    ...(hosted.get(id) ?? []).map(({ total }) => ({ name: "credit members all", amount: total })),
    { name: `credit payer ${payer}`, amount: -(sections.get(id)?.total ?? 0n) },
  ];
}

function dueFor({ kind, subject, amount }: SettledRow): Due[] {
  if (kind === "drawn") return [{ name: `commitment commitment ${subject}`, amount: -amount }];
  if (kind === "trueUp") return [{ name: `trueUp commitment ${subject}`, amount }];
  if (kind === "grant") return [{ name: `credit grant ${subject}`, amount: -amount }];
  return kind === "absorbed" ? [{ name: `creditNote absorbs ${subject}`, amount }] : [];
}

/** Undefined where the terms at the cycle's start may have changed since. No change reaches an advance invoice that is final. */
function advanceDue(agreed: Agreed, { kind, cycleId, account, startUs, endUs, closedUs }: Period): Decimal | undefined {
  if (kind !== "advance" || cycleId === null) return 0n;
  const isSince = ({ createdUs = 0 }: { readonly createdUs?: number }): boolean => createdUs >= (closedUs as number);
  const mayHaveChanged =
    agreed.isMoving ||
    account.periods.find(({ id }) => id === cycleId)?.pin !== null ||
    agreed.versions.some((version) => isSince(version)) ||
    agreed.rows.some(
      (row) => (isSince(row) && row.startUs <= endUs) || (row.endUs ?? Infinity) <= Math.max(row.startUs, startUs),
    );
  if (mayHaveChanged) return undefined;
  const cycle = cycleAt(agreed, startUs);
  return cycle?.startUs === startUs ? toDecimal(advanceOf(cycle, spansOf(agreed, cycle))) : undefined;
}

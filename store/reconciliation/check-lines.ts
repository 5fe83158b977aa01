import { groupKeyOf, type Line, NOTHING } from "../../domain/accounts/line.js";
import type { Period } from "../../domain/accounts/period.js";
import { termsOf } from "../../domain/accounts/terms.js";
import type { Rated } from "../../domain/rating/rate.js";
import { valueGroup } from "../../domain/rating/value-group.js";
import { type Decimal, decimal, sumOf } from "../../domain/values/decimal.js";
import { drawnBy } from "../../domain/wallet/draws.js";
import { type Books, groupBy } from "./books.js";
import type { Findings, Place } from "./discrepancy.js";
import { type Context, type FactSums, KEPT } from "./fact-sums.js";
import type { Recomputed } from "./recompute.js";

/** How a period stands to the horizon. */
export interface Standing {
  /** None of its facts is past the horizon, so its counters stand at the horizon too. */
  readonly atRest: boolean;
  /** Its stored facts are the start of its history, with none left out. */
  readonly unbroken: boolean;
  /** Its facts before the horizon are what its raw events before the horizon came to. */
  readonly comparable: boolean;
}

/**
 * One lane's facts are in order, so those before the horizon are a state that the period was once in. Two lanes have
 * no common order. And a replay or a new end since the horizon has changed how the earlier events count.
 */
export function standingOf({ horizon }: Books, period: Period, contexts: readonly Context[]): Standing {
  const unstored = horizon.unstored.get(period.id);
  const atRest = unstored === undefined && contexts.every(({ sums }) => sums.every(({ settled }) => settled));
  const oneLane = new Set([...contexts.map(({ lane }) => lane), ...(unstored?.lanes ?? [])]).size <= 1;
  const settled = contexts.filter(({ kind, sums }) => kind === "usage" && sums.some((part) => part.settled));
  const sameRules =
    settled.some(({ revision, periodEndUs }) => revision === period.revision && periodEndUs === period.endUs) ||
    (settled.length === 0 && period.revision === 0);
  const replayedAhead = horizon.replayedAhead.has(period.account.customer);
  return {
    atRest: atRest && !replayedAhead,
    unbroken: unstored === undefined || oneLane,
    comparable: !replayedAhead && (atRest || (oneLane && sameRules && !unstored?.corrected)),
  };
}

export interface PeriodEvidence {
  readonly period: Period;
  readonly standing: Standing;
  readonly contexts: readonly Context[];
  readonly recomputed: ReadonlyMap<string, Recomputed>;
  /** The lines that have a fact whose raw event is gone. */
  readonly bereft: ReadonlySet<string>;
  /** By line id: the sum of its wallet transactions. */
  readonly transacted: ReadonlyMap<string, string>;
}

/** Compares each line's facts with the sink's sums, the counter, the wallet and the raw events, in that order. */
export function checkLines(books: Books, findings: Findings, evidence: PeriodEvidence): void {
  const { period, standing, recomputed } = evidence;
  const { eventCode } = books.scope;
  const counters = new Map([...period.lines.values()].map((line) => [line.id, line]));
  const byLine = groupBy(evidence.contexts, ({ lineId }) => lineId);
  const unstored = books.horizon.unstored.get(period.id)?.byLine;

  for (const lineId of new Set([...counters.keys(), ...byLine.keys(), ...recomputed.keys()])) {
    const contexts = byLine.get(lineId) ?? [];
    const [counter, raw, ahead] = [
      counters.get(lineId ?? ""),
      recomputed.get(lineId ?? ""),
      unstored?.get(lineId ?? ""),
    ];
    const meter = books.catalogs.get(period.catalogVersion).meters.get(counter?.meter ?? contexts[0]?.meter ?? "");
    if (eventCode !== undefined && raw === undefined && meter?.spec.event !== eventCode) continue;
    const charge = counter?.charge ?? contexts[0]?.charge ?? raw?.charge;
    const place: Place = { customer: period.account.customer, period, lineId, charge };

    // Where the facts are damaged, the other records are held to the sink's sums, so that one fault is told once.
    let sound = checkFacts(findings, place, contexts);
    if (lineId === null) continue;
    const stored = (name: "quantity" | "cost" | "wallet"): Decimal => sumOf(contexts, ({ kept }) => kept[name]);
    const emitted = counter?.emitted ?? NOTHING;
    const counted = (["quantity", "cost"] as const).every((name) =>
      findings.compare(
        counter ? "counterMismatch" : "counterMissing",
        place,
        [`The facts' ${name}`, stored(name) + (ahead?.[name] ?? 0n)],
        ["the counter's", emitted[name]],
      ),
    );
    // A damaged counter breaks the chain at the line's next fact.
    if (sound && counted && standing.unbroken) sound = checkChain(findings, place, contexts);
    const paid = ["What the facts took from the wallet", stored("wallet") + (ahead?.wallet ?? 0n)] as const;
    const transacted = decimal(evidence.transacted.get(lineId) ?? "0");
    findings.compare("walletMismatch", place, paid, ["the wallet's transactions", transacted]);
    findings.compare("walletMismatch", place, paid, ["the counter's draws", counter ? drawnBy(counter) : 0n]);
    if (counted && counter) checkTally(books, findings, place, counter);

    if (!standing.comparable || evidence.bereft.has(lineId)) continue;
    const beyond = sumOf(contexts, ({ sums }) => sumOf(sums, (part) => (part.settled ? 0n : part.quantity)));
    const agrees =
      (!sound && !standing.atRest) ||
      findings.compare(
        "quantityMismatch",
        place,
        ["The raw events' quantity", raw?.quantity ?? 0n],
        ["the facts'", stored("quantity") - beyond],
      );
    if (agrees && standing.atRest) {
      const rated = ["Rated raw events", raw?.events ?? 0] as const;
      findings.compare("eventCountMismatch", place, rated, ["the counter's", counter?.tally.count ?? 0]);
    }
  }
}

/** Whether the facts are all there, and add up to the sink's sums. */
function checkFacts(findings: Findings, place: Place, contexts: readonly Context[]): boolean {
  for (const { kept, sums } of contexts) {
    const count = sums.reduce((total, { facts }) => total + facts, 0);
    const code = count < kept.facts ? "factMissing" : "factAltered";
    if (!findings.compare(code, place, ["Facts that the sink stored", kept.facts], ["found", count])) return false;
    for (const name of Object.keys(KEPT) as (keyof typeof KEPT)[]) {
      const found = ["the facts'", sumOf(sums, (part) => part[name])] as const;
      if (!findings.compare("factAltered", place, [`The sink's sum of ${name}`, kept[name]], found)) return false;
    }
  }
  return true;
}

/** Whether the facts lead from each cumulative figure to the next. A reversal ends a chain, and the next starts at 0. */
function checkChain(findings: Findings, place: Place, all: readonly Context[]): boolean {
  const since = all.reduce((latest, { sign, revision }) => (sign < 0 ? Math.max(latest, revision) : latest), 0);
  const contexts = all.filter(({ sign, revision }) => sign > 0 && revision >= since);
  const total = (name: keyof FactSums & `${"cost" | "quantity"}${string}`): bigint =>
    sumOf(contexts, ({ sums }) => sumOf(sums, (part) => part[name]));
  for (const name of ["cost", "quantity"] as const) {
    if (total(`${name}Squares`) === total(name) ** 2n) continue;
    const message = `The facts' cumulative ${name} does not follow from their differences`;
    findings.add("factAltered", place, message, "an unbroken chain", "a broken chain");
    return false;
  }
  return true;
}

/** The running state, from which the next event is priced, must be worth what has been emitted. */
function checkTally({ catalogs }: Books, findings: Findings, place: Place, line: Line): void {
  const { period, group, emitted, tally } = line;
  if (tally.count === 0 || period.retired) return;
  const charge = termsOf(catalogs, period).plan.charges.get(line.charge ?? "");
  const groupKey = groupKeyOf(group);
  const valued = charge?.meter ? valueGroup(period, charge, groupKey, charge.pricesFor(group, groupKey)) : [];
  const worth: Pick<Rated, "quantity" | "cost"> = valued.find((entry) => entry.line === line)?.rated ?? NOTHING;
  for (const name of ["quantity", "cost"] as const) {
    const billed = [`The facts' ${name}`, emitted[name]] as const;
    if (!findings.compare("tallyMismatch", place, billed, ["the running state's, by the catalog", worth[name]])) return;
  }
}

import { type Account, type Line, type Period, termsOf } from "../accounts/index.js";
import { groupKeyOf, Terms } from "../billing/index.js";
import type { Alert, CatalogHistory } from "../catalog/index.js";
import { cycleAt } from "../cycles/index.js";
import { isFed } from "../metering/index.js";
import { type Decimal, formatDecimal, grouped, max, sumOf } from "../values/index.js";
import { balanceOf, hasStarted } from "../wallet/index.js";

/** What an alert watches, at one moment. It is plain JSON, and holds all that a notification says. */
export interface AlertReading extends Pick<Alert, "on" | "meter"> {
  readonly alert: string;
  readonly customer: string;
  readonly currency: string;
  /** Null for a wallet at a time that no plan covers. */
  readonly period: Pick<Period, "id" | "startUs" | "endUs"> | null;
  readonly value: string;
  readonly atUs: number;
  /** Of a balance: it changes whenever the wallet gets new credit. */
  readonly funding?: string;
  /** Of a balance: no usage led to it, so it tells only of a new crossing. */
  readonly idle?: boolean;
}

export function isReached({ on }: Pick<Alert, "on">, value: Decimal, threshold: Decimal): boolean {
  return on === "balance" ? value <= threshold : value >= threshold;
}

/** Undefined where the period has no usage of the meter. */
export function usageWatched(catalogs: CatalogHistory, { on, meter }: Alert, period: Period): Decimal | undefined {
  const own = [...period.lines.values()].filter((line) => line.meter !== null && (meter ?? line.meter) === line.meter);
  if (!own.some(({ tally }) => isFed(tally))) return undefined;
  if (on === "spend") return sumOf(own, ({ emitted }) => emitted.cost);
  const stretches = period.retired ? [] : termsOf(catalogs, period).stretches;
  const isLevel = stretches.some(({ metering }) => metering.meters.get(meter as string)?.sharing === "level");
  // Two charges on one meter count the same units, and one of them may leave some groups out.
  const charges = [...grouped(own, ({ charge }) => charge).values()];
  if (isLevel) return charges.map(levelOf).reduce(max);
  return sumOf(inTurn(charges), (rivals) => rivals.map(quantityOf).reduce(max));
}

function quantityOf(lines: readonly Line[]): Decimal {
  return sumOf(lines, ({ emitted }) => emitted.quantity);
}

/** A level is measured anew in each part, so a group has that of its highest. */
function levelOf(lines: readonly Line[]): Decimal {
  const groups = grouped(lines, ({ group }) => groupKeyOf(group));
  return sumOf(groups.values(), (parts) => parts.map(({ emitted }) => emitted.quantity).reduce(max));
}

/** The charges' lines, in sets that overlap in time. A charge that takes over from another begins a new set. */
function inTurn(charges: readonly Line[][]): Line[][][] {
  if (charges.length === 1) return [[...charges]];
  const timed = charges.map((lines) => ({
    lines,
    fromUs: lines.reduce((us, { part }) => Math.min(us, part?.fromUs ?? 0), Infinity),
    toUs: lines.reduce((us, { part }) => Math.max(us, part?.toUs ?? Infinity), 0),
  }));
  const sets: Line[][][] = [];
  let reachedUs = -Infinity;
  for (const { lines, fromUs, toUs } of timed.sort((a, b) => a.fromUs - b.fromUs)) {
    if (fromUs >= reachedUs) sets.push([]);
    sets.at(-1)?.push(lines);
    reachedUs = Math.max(reachedUs, toUs);
  }
  return sets;
}

/** Undefined where the customer has no wallet in the currency. A plan's credit counts before its period is opened. */
export function walletWatched(
  catalogs: CatalogHistory,
  account: Pick<Account, "grants" | "periods" | "subscriptions">,
  currency: string,
  atUs: number,
): { readonly balance: Decimal; readonly funding: string } | undefined {
  const grants = account.grants.filter((grant) => grant.currency === currency && hasStarted(grant, atUs));
  if (grants.length === 0) return undefined;
  const period = account.periods.find(({ startUs, endUs, retired }) => startUs <= atUs && atUs < endUs && !retired);
  const cycle = period ? undefined : cycleAt(account.subscriptions, catalogs, atUs);
  const terms = period ? termsOf(catalogs, period) : cycle && Terms.of(catalogs, cycle, null);
  const pools = terms?.cycle.currency === currency ? terms.creditPools() : [];
  const planned = sumOf(pools, ({ fromUs, toUs, amount }) => (fromUs <= atUs && atUs < toUs ? amount : 0n));
  const isOpened = period !== undefined && grants.some(({ periodId }) => periodId === period.id);
  const given = sumOf(grants, ({ periodId, amount }) => (periodId === null ? amount : 0n));
  return {
    balance: balanceOf(grants, currency, atUs) + (isOpened ? 0n : planned),
    funding: `${formatDecimal(given + planned)} ${planned === 0n ? "" : terms?.cycle.startUs}`,
  };
}

export function readingOf(
  { id, on, meter }: Alert,
  { customer }: Account,
  place: Period | { readonly currency: string },
  value: Decimal,
  atUs: number,
): AlertReading {
  const period = "id" in place ? { id: place.id, startUs: place.startUs, endUs: place.endUs } : null;
  return { alert: id, on, meter, customer, currency: place.currency, period, value: formatDecimal(value), atUs };
}

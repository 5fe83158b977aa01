import { hasSomethingToInvoice, isSection, type Period, reachOf } from "../accounts/index.js";
import type { Catalog } from "../catalog/index.js";
import { formatInstant, MeterlineError } from "../values/index.js";

/** What may be closed once the rater has passed a barrier. It must be fixed before that barrier is read. */
export interface CloseScope {
  /** The periods that close by themselves and had ended by this time; null for none of them. */
  readonly endedByUs: number | null;
  /** Of those, only the ones that make no invoice. */
  readonly onlyUninvoiced?: boolean;
  /** The same for those that are due at their start, and have no grace time. */
  readonly begunByUs?: number;
  readonly requestedIds: readonly string[];
  /** For the periods of a tree's members: the payer's invoice that is closing, and whether it was asked for. */
  readonly host?: { readonly id: string; readonly requested: boolean };
}

/** An open period that has something to invoice, and what bears on its close. */
export interface Closable
  extends Pick<Period, "startUs" | "endUs" | "closesByItself" | "held" | "invoiced" | "dueAtStart" | "kind" | "payer"> {
  /** When it was asked for, if that request is in the scope. */
  readonly requestedUs: number | null;
  /** When its customer was first known. */
  readonly knownUs: number;
  readonly setAside: string | null;
  /** From when its customer has periods that are not opened yet. */
  readonly opensUs: number | null;
  /** Of the replays that may change its customer's invoices. One under way counts before one that has failed. */
  readonly replay: "underWay" | "failed" | null;
}

/** The periods that ended by this time are past their grace time. Null where invoices are finalized only on request. */
export function graceBeganUs(catalog: Catalog | undefined, nowUs: number): number | null {
  const invoicing = catalog?.spec.invoicing;
  return invoicing?.finalize === "auto" ? Math.max(nowUs - invoicing.grace, 0) : null;
}

/** Nobody can ask for a period that makes no invoice, so it closes by itself even where invoices do not. */
export function scopeAt({ spec: { invoicing } }: Catalog, nowUs: number, requestedIds: readonly string[]): CloseScope {
  const endedByUs = Math.max(nowUs - invoicing.grace, 0);
  const isManual = invoicing.finalize === "manual";
  return { endedByUs, onlyUninvoiced: isManual, begunByUs: isManual ? undefined : nowUs, requestedIds };
}

/** Undefined where it is not due. A request waits for a replay that is under way, but overrules a failed one and any hold. */
export function whyDue(
  period: Closable,
  { endedByUs, begunByUs, host }: CloseScope,
): "requested" | "ended" | undefined {
  const { startUs, endUs, requestedUs, replay } = period;
  const isRequested = host?.requested || reachOf(period) <= (requestedUs ?? -Infinity);
  if (isRequested && replay !== "underWay") return "requested";
  const isHeld = period.held !== null && period.invoiced;
  const waits = replay !== null || isHeld || period.setAside !== null || (period.opensUs ?? Infinity) <= startUs;
  if (waits) return undefined;
  if (isSection(period)) return host && "ended";
  if (period.dueAtStart && period.invoiced)
    return period.closesByItself && startUs <= (begunByUs ?? -Infinity) ? "ended" : undefined;
  // Free history has no draft to ask for. It leaves a new customer the grace time, for a subscription to be backdated.
  const sinceUs = period.closesByItself ? endUs : period.invoiced ? Infinity : Math.max(endUs, period.knownUs);
  return sinceUs <= (endedByUs ?? -Infinity) ? "ended" : undefined;
}

export type Requestable = Pick<Period, "startUs" | "endUs" | "dueAtStart" | "retired" | "carriedFacts" | "owes">;

/** Throws where an open period cannot be finalized on request. */
export function checkRequestable(period: Requestable, nowUs: number): void {
  if (!hasSomethingToInvoice(period))
    throw new MeterlineError(
      "nothingToInvoice",
      "A subscription change removed this period, and nothing is billed in it",
    );
  if (reachOf(period) <= nowUs) return;
  const what = period.dueAtStart ? "The invoice is dated" : "The period ends at";
  throw new MeterlineError(
    "periodNotEnded",
    `${what} ${formatInstant(reachOf(period))}, and cannot be finalized before`,
  );
}

import { coversGroup } from "../catalog/index.js";
import type { Group } from "../facts/index.js";
import type { Where } from "../metering/index.js";
import { compareText, type Decimal, min } from "../values/index.js";

/** What decides when a grant pays, and for what. */
export interface Payer {
  readonly id: string;
  /** Null pays for usage of any earlier time too. */
  readonly startUs: number | null;
  readonly expiresUs: number | null;
  /** When it was entered. */
  readonly createdUs?: number;
  readonly priority: number;
  /** Null pays for every charge. */
  readonly charges: readonly string[] | null;
  /** Null pays for every group. */
  readonly where: Where | null;
  /** Once it is set, the grant pays nothing more, for usage of any time. */
  readonly revokedUs?: number | null;
}

export interface Draw {
  readonly grantId: string;
  readonly amount: Decimal;
}

/** Lowest priority number first, then fewer charges, then one with a `where`, then earliest expiry, then lowest id. */
export function payingOrder(a: Payer, b: Payer): number {
  const most = Number.MAX_SAFE_INTEGER;
  return (
    a.priority - b.priority ||
    (a.charges?.length ?? most) - (b.charges?.length ?? most) ||
    Number(a.where === null) - Number(b.where === null) ||
    (a.expiresUs ?? most) - (b.expiresUs ?? most) ||
    compareText(a.id, b.id)
  );
}

export function isValidAt({ startUs, expiresUs, revokedUs = null }: Payer, timeUs: number): boolean {
  if (revokedUs !== null) return false;
  return (startUs === null || startUs <= timeUs) && (expiresUs === null || timeUs < expiresUs);
}

/** Credit that comes once free time is over, as with an upgrade, pays for none of it. */
export function predates({ startUs, createdUs = 0 }: Payer, freeUntilUs: number): boolean {
  return (startUs ?? createdUs) < freeUntilUs;
}

/** A grant with a `where` pays for no group that is unknown. */
export function mayPay({ charges, where }: Payer, charge: string, group: Group = {}): boolean {
  return (charges === null || charges.includes(charge)) && (where === null || coversGroup(where, group));
}

/** Equal for groups that none of these filters tells apart. */
export function lotOf(wheres: readonly Where[], group: Group): string {
  return wheres.map((where) => Number(coversGroup(where, group))).join("");
}

/** One entry a grant, the last drawn on last, keeps the list short when events alternate between grants. */
export function withDraw(draws: Draw[], grantId: string, amount: Decimal): void {
  const index = draws.findIndex((entry) => entry.grantId === grantId);
  const earlier = index < 0 ? 0n : (draws.splice(index, 1)[0] as Draw).amount;
  draws.push({ grantId, amount: earlier + amount });
}

/** Removes up to this much from the list, newest first, of any grant or of one. Returns what it removed. */
export function takeNewest(draws: Draw[], total: Decimal, onlyGrantId?: string): Draw[] {
  const taken: Draw[] = [];
  for (let [index, rest] = [draws.length - 1, total]; index >= 0 && rest > 0n; index--) {
    const { grantId, amount: had } = draws[index] as Draw;
    if ((onlyGrantId ?? grantId) !== grantId) continue;
    const amount = min(rest, had);
    rest -= amount;
    if (amount === had) draws.splice(index, 1);
    else draws[index] = { grantId, amount: had - amount };
    taken.push({ grantId, amount });
  }
  return taken;
}

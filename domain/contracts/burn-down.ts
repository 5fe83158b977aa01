import {
  DAY_US,
  type Decimal,
  formatDecimal,
  formatInstant,
  formatOptionalInstant,
  grouped,
  min,
  roundMoney,
  sumOf,
} from "../values/index.js";
import type { Commitment } from "./commitment.js";
import type { CommitmentStanding } from "./draw-down.js";

/** The public form. */
export interface CommitmentView {
  readonly id: string;
  readonly type: Commitment["type"];
  readonly status: "scheduled" | "active" | "ended";
  readonly currency: string;
  readonly amount: string;
  readonly start: string;
  readonly end: string;
  readonly charges: readonly string[] | null;
  readonly rollover: string;
  readonly rolledIn: string;
  readonly refunded: string;
  readonly used: string;
  readonly remaining: string;
  readonly rolledOver: string;
  readonly lapsed: string;
  readonly trueUp: string;
  readonly runsOutAt: string | null;
  readonly burnDown: readonly { readonly start: string; readonly used: string; readonly remaining: string }[];
  readonly createdAt: string;
}

/** The present rate is the average over at least this long, or the term so far. */
const RATE_US = 30 * DAY_US;

interface Step {
  readonly fromUs: number;
  readonly before: Decimal;
  readonly after: Decimal;
}

export function commitmentView(standing: CommitmentStanding, nowUs: number): CommitmentView {
  const { id, type, currency, amount, startUs, endUs, charges, rollover, createdUs } = standing.commitment;
  const { used, remaining, rest } = standing;
  let reached = 0n;
  const steps = [...grouped(standing.pots, ({ fromUs }) => fromUs)].map(([fromUs, pots]): Step => {
    const [before, wanted] = [
      reached,
      roundMoney(
        sumOf(pots, (pot) => pot.amount),
        currency,
      ),
    ];
    reached = min(before + wanted, used);
    return { fromUs, before, after: reached };
  });
  return {
    id,
    type,
    status: nowUs < startUs ? "scheduled" : nowUs < endUs ? "active" : "ended",
    currency,
    amount: formatDecimal(amount),
    start: formatInstant(startUs),
    end: formatInstant(endUs),
    charges,
    rollover: formatDecimal(rollover),
    rolledIn: formatDecimal(standing.rolledIn),
    refunded: formatDecimal(standing.refunded),
    used: formatDecimal(used),
    remaining: formatDecimal(remaining),
    rolledOver: formatDecimal(standing.rolledOver),
    lapsed: formatDecimal(type === "prepaid" ? rest : 0n),
    trueUp: formatDecimal(type === "postpaid" ? rest : 0n),
    runsOutAt: formatOptionalInstant(runsOutUs(standing, steps, nowUs)),
    burnDown: steps.map(({ fromUs, before, after }) => ({
      start: formatInstant(fromUs),
      used: formatDecimal(after - before),
      remaining: formatDecimal(used + remaining - after),
    })),
    createdAt: formatInstant(createdUs),
  };
}

/** Null where it outlasts its term, or has run out. */
function runsOutUs(
  { commitment, used, remaining }: CommitmentStanding,
  steps: readonly Step[],
  nowUs: number,
): number | null {
  if (remaining === 0n) return null;
  const { fromUs, before } = steps.findLast((step) => step.fromUs <= nowUs - RATE_US) ?? {
    fromUs: commitment.startUs,
    before: 0n,
  };
  if (used <= before || nowUs <= fromUs) return null;
  const us = nowUs + Number((BigInt(nowUs - fromUs) * remaining) / (used - before));
  return us < commitment.endUs ? us : null;
}

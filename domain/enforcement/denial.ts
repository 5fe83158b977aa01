import { formatInstant } from "../values/index.js";

export type Shortage = "allowanceExhausted" | "insufficientFunds" | "spendLimitReached" | "budgetExhausted";

/** The limit that stops there being more units. */
export interface Limit {
  readonly reason: Shortage;
  /** For `budgetExhausted`: its name, and the end of its window. */
  readonly budget?: string;
  readonly resetsUs?: number;
}

export type DenialReason =
  | Shortage
  | "noPlan"
  | "invoiceOverdue"
  | "unknownMeter"
  | "noCharge"
  | "noPrice"
  | "chargeDisabled"
  | "unknownOverage"
  | "unsupportedMeter"
  | "unsupportedCharge"
  | "filterMismatch"
  | "invalidRequest"
  | "unauthorized"
  | "bufferFull"
  | "reservationEnded"
  | "closed";

export class Denial {
  constructor(
    readonly reason: DenialReason,
    readonly message: string,
    readonly meter: string | null = null,
    /** The most units of the meter that would have been admitted. */
    readonly remaining = "0",
    /** When the limit starts afresh. A wallet never does. */
    readonly resetsAt: string | null = null,
    /** The name of the budget that is exhausted. */
    readonly budget: string | null = null,
  ) {}
}

const SHORTAGES: Record<Shortage, string> = {
  allowanceExhausted: "The allowance",
  insufficientFunds: "The wallet",
  spendLimitReached: "The spend limit",
  budgetExhausted: "The budget",
};

export function shortOf(limit: Limit, meter: string, remaining: string, periodEndUs: number): Denial {
  const { reason, budget, resetsUs = periodEndUs } = limit;
  const resetsAt = reason === "insufficientFunds" ? null : formatInstant(resetsUs);
  const [name, until] = budget === undefined ? ["", ""] : [` ${budget}`, ` until it resets at ${resetsAt}`];
  const message = `${SHORTAGES[reason]}${name} covers only ${remaining} more of ${meter}${until}`;
  return new Denial(reason, message, meter, remaining, resetsAt, budget);
}

export type Shortage = "allowanceExhausted" | "insufficientFunds" | "spendLimitReached";

export type DenialReason =
  | Shortage
  | "noPlan"
  | "unknownMeter"
  | "noCharge"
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
  ) {}
}

const SHORTAGES: Record<Shortage, string> = {
  allowanceExhausted: "The allowance",
  insufficientFunds: "The wallet",
  spendLimitReached: "The spend limit",
};

export function shortOf(reason: Shortage, meter: string, remaining: string, periodEnd: string): Denial {
  const message = `${SHORTAGES[reason]} covers only ${remaining} more of ${meter}`;
  return new Denial(reason, message, meter, remaining, reason === "insufficientFunds" ? null : periodEnd);
}

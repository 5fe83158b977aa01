import { type Decimal, formatDecimal, MeterlineError, PLACES } from "../values/index.js";

/**
 * Stripe's decimals are not ISO 4217's. It counts ISK and UGX in hundredths though they have none, and MGA in whole
 * units though it has two decimals. Every currency that is not here has two.
 */
const ZERO_DECIMAL = new Set("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" "));
const THREE_DECIMAL = new Set("BHD JOD KWD OMR TND".split(" "));

/** The most that Stripe takes by any payment method. Many methods take less, and Stripe then refuses. */
const MAX_UNITS = 999_999_999_999n;

function unitOf(currency: string): Decimal {
  const code = currency.toUpperCase();
  return 10n ** BigInt(PLACES - (ZERO_DECIMAL.has(code) ? 0 : THREE_DECIMAL.has(code) ? 3 : 2));
}

function faultOf(amount: Decimal, currency: string): string | undefined {
  const unit = unitOf(currency);
  if (amount % unit !== 0n) return `Stripe counts ${currency} in steps of ${formatDecimal(unit)}`;
  if (amount > MAX_UNITS * unit || amount < -MAX_UNITS * unit) return "Stripe takes at most 12 digits";
  return undefined;
}

export function fitsStripe(amount: Decimal, currency: string): boolean {
  return faultOf(amount, currency) === undefined;
}

/** It never rounds. */
export function toStripeAmount(amount: Decimal, currency: string): number {
  const fault = faultOf(amount, currency);
  if (fault) throw new MeterlineError("pushRefused", `${formatDecimal(amount)} ${currency} cannot be sent: ${fault}`);
  return Number(amount / unitOf(currency));
}

export function fromStripeAmount(units: number, currency: string): Decimal {
  return BigInt(units) * unitOf(currency);
}

import { type Decimal, formatFixed, PLACES, roundToStep } from "./decimal.js";

/** ISO 4217 minor units other than 2. `Intl` is not used: its figures follow cash habits and change between releases. */
const CODES_BY_MINOR_UNIT: Readonly<Record<number, string>> = {
  0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  3: "BHD IQD JOD KWD LYD OMR TND",
  4: "CLF UYW",
};
const MINOR_UNITS = new Map(
  Object.entries(CODES_BY_MINOR_UNIT).flatMap(([places, codes]) =>
    codes.split(" ").map((code) => [code, Number(places)] as const),
  ),
);

export function isCurrency(code: string): boolean {
  return MINOR_UNITS.has(code) || Intl.supportedValuesOf("currency").includes(code);
}

export function minorUnit(currency: string): number {
  return MINOR_UNITS.get(currency) ?? 2;
}

/** Half away from zero, to the currency's minor unit. */
export function roundMoney(amount: Decimal, currency: string): Decimal {
  return roundToStep(amount, 10n ** BigInt(PLACES - minorUnit(currency)));
}

/** Rounded, with exactly the currency's number of places. */
export function formatMoney(amount: Decimal, currency: string): string {
  return formatFixed(roundMoney(amount, currency), minorUnit(currency));
}

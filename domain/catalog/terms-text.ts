import { byKey, ONE } from "../values/index.js";

/** A term that says what leaving it out would. */
const IMPLIED: Readonly<Record<string, unknown>> = {
  per: ONE,
  fee: 0n,
  feeTiming: "arrears",
  allowance: 0n,
  unitAmount: 0n,
  flatAmount: 0n,
  freeUnits: 0n,
  perEvent: 0n,
  unlimited: false,
  invoice: true,
  rollup: "sum",
};

export function isImplied(key: string, value: unknown): boolean {
  return Object.hasOwn(IMPLIED, key) && IMPLIED[key] === value;
}

const texts = new WeakMap<object, string>();

/** Equal for two spellings of the same terms. */
export function termsText(terms: object | undefined): string {
  if (terms === undefined) return "";
  let text = texts.get(terms);
  if (text === undefined) {
    text = JSON.stringify(terms, (key, value) => {
      if (isImplied(key, value)) return undefined;
      if (typeof value === "bigint") return String(value);
      if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).sort(byKey));
    });
    texts.set(terms, text);
  }
  return text;
}

/** A cell that a spreadsheet formatted as money, in its parts. */
export interface Money {
  readonly number: string;
  /** A currency's code, or a symbol that several share, such as `$`. */
  readonly sign: string | undefined;
}

const SIGN = "(?:US)?\\p{Sc}";
const SIGNED = new RegExp(`^(?:(${SIGN}|[A-Z]{3}(?=\\s))\\s*)?(.*?)(?:\\s?(${SIGN}|(?<=\\s)[A-Z]{3}))?$`, "su");
/** `(5.00)`, `-5.00` and `5.00-`, outside the currency's sign or inside it. */
const NEGATIVE = /^\((.*\d.*)\)$|^[-\u2212](.*\d.*)$|^(.*\d.*)-$/s;
const CURRENCY_OF: Readonly<Record<string, string>> = { "€": "EUR", "£": "GBP", "₹": "INR", US$: "USD" };
const LONGEST = 100;

export function moneyOf(cell = ""): Money {
  if (cell.length > LONGEST) return { number: cell.trim(), sign: undefined };
  const outer = unsigned(cell);
  const [, before, rest = "", after] = SIGNED.exec(outer.text) ?? [];
  const inner = unsigned(rest);
  const sign = before ?? after;
  return { number: outer.minus + inner.minus + inner.text, sign: sign && (CURRENCY_OF[sign] ?? sign) };
}

function unsigned(written: string): { minus: string; text: string } {
  const size = NEGATIVE.exec(written.trim())?.slice(1).find(Boolean);
  return { minus: size ? "-" : "", text: (size ?? written).trim() };
}

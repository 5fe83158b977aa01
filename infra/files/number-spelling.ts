export type DecimalMark = "." | ",";

/**
 * What a cell says of its decimal mark. `1.234` is "pointOrGroup" and `1,234` is "commaOrGroup"; `1 234` is "spaced".
 * A "gap" stands for no value, and so says nothing of its column.
 */
export type NumberShape = "whole" | "spaced" | "point" | "comma" | "pointOrGroup" | "commaOrGroup" | "gap" | "text";

const SIGN = "^[-+\u2212]?";
const GROUP_SPACE = " \u00a0\u202f\u2009'\u2019";
const LEAD = "[1-9]\\d{0,2}";
const WHOLE = /^[-+]?(?:0|[1-9]\d*)(?:[eE][-+]?\d+)?$/;
const SPACED = new RegExp(`${SIGN}(?:${LEAD}(?:[${GROUP_SPACE}]\\d{3})+|[1-9]\\d*)$`);
const ONE_GROUP = new RegExp(`${SIGN}${LEAD}[.,]\\d{3}$`);
const WITH_POINT = numeral("[.]", `(?:${LEAD}|[1-9]\\d?(?:,\\d\\d)+)(?:,\\d{3})+`);
const WITH_COMMA = numeral(",", `${LEAD}(?:[.]\\d{3})+`);
const IP_ADDRESS = /^(?:(?:[01]?\d?\d|2[0-4]\d|25[0-5])\.){3}(?:[01]\d\d|2[0-4]\d|25[0-5])$/;
const GAP = /^(?:null|none|nan|n\/?a|\\n|-+|#[a-z/0]+[!?]?)$/i;
const NOT_DIGITS = { ".": new RegExp(`[,${GROUP_SPACE}]`, "g"), ",": new RegExp(`[.${GROUP_SPACE}]`, "g") };

function numeral(mark: string, grouped: string): RegExp {
  const whole = `(?:0|[1-9]\\d*|${grouped}|${LEAD}(?:[${GROUP_SPACE}]\\d{3})+)`;
  return new RegExp(`${SIGN}(?:${whole}?${mark}\\d+(?:[eE][-+]?\\d+)?|${grouped})$`);
}

export function numberShape(cell: string): NumberShape {
  if (WHOLE.test(cell)) return "whole";
  if (ONE_GROUP.test(cell)) return cell.includes(".") ? "pointOrGroup" : "commaOrGroup";
  if (WITH_POINT.test(cell)) return "point";
  if (WITH_COMMA.test(cell)) return IP_ADDRESS.test(cell) ? "text" : "comma";
  if (SPACED.test(cell)) return "spaced";
  return GAP.test(cell) ? "gap" : "text";
}

export function isNumber(cell: string): boolean {
  const shape = numberShape(cell);
  return shape !== "text" && shape !== "gap";
}

/** The number with a point and no grouping, or the cell unchanged if it is none. `mark` decides only `1.234` and `1,234`. */
export function respellNumber(cell: string, mark: DecimalMark): string {
  const text = cell.trim();
  const shape = numberShape(text);
  if (shape === "whole" || shape === "text" || shape === "gap") return cell;
  const own = shape === "point" ? "." : shape === "comma" ? "," : mark;
  return text.replace(NOT_DIGITS[own], "").replace(",", ".").replace("\u2212", "-");
}

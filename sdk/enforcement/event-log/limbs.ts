import { invariant } from "../../../domain/values/index.js";
import type { Cell, SeriesRow } from "./event-store.js";

const BASE = 10n ** 9n;

/**
 * A long integer as columns of nine digits, the least first, each with the integer's sign. Every database adds such
 * columns exactly, where SQLite has no decimal type and MySQL's ends at 65 digits.
 */
export class Limbs {
  readonly columns: readonly string[];

  constructor(name: string, count: number) {
    this.columns = Array.from({ length: count }, (_, index) => `${name}_${index}`);
  }

  split(integer: bigint): number[] {
    let rest = integer;
    const limbs = this.columns.map(() => {
      const limb = Number(rest % BASE);
      rest /= BASE;
      return limb;
    });
    invariant(rest === 0n, `${integer} fits in ${limbs.length} columns`);
    return limbs;
  }

  /** `sums` has each column's sum, as text. */
  join(sums: Readonly<Record<string, unknown>>): bigint {
    return this.columns.reduceRight((total, column) => total * BASE + BigInt(sums[column] as string), 0n);
  }
}

/** At most 39 digits. */
const VALUE = new Limbs("value", 5);
/** At most 97 digits: a value times a multiplier times a percentage rate. */
const PRODUCT = new Limbs("product", 11);

export const LIMB_COLUMNS = [...VALUE.columns, ...PRODUCT.columns];

export type TextRow = Readonly<Record<string, string | null>>;

/** In the order of `LIMB_COLUMNS`. */
export function limbsOf({ value, product }: SeriesRow): number[] {
  return [...VALUE.split(value), ...PRODUCT.split(product)];
}

/** From a database's totals, which have each limb's sum under its column's name. */
export function cellIn(row: TextRow, group: string): Cell {
  return {
    group,
    firstUs: Number(row.first_us),
    count: Number(row.events),
    value: VALUE.join(row),
    product: PRODUCT.join(row),
    greatestMark: row.greatest_mark ?? null,
    distinctMarks: Number(row.distinct_marks),
  };
}

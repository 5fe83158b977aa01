import type { Movement } from "../accounts/index.js";
import type { LineName, Payment, Valuation } from "../billing/index.js";
import type { Decimal } from "../values/index.js";
import type { Item } from "./item.js";
import type { Pot, SharedFunds } from "./pots.js";

/** What the entries of one account's invoices follow from, besides its bills. */
export interface Dealings extends Prepared {
  /** Those on the periods at hand, and all its credit notes in order. */
  readonly items: readonly Item[];
  /** By payer: its own, and those of the trees that its periods are in. */
  readonly funds: ReadonlyMap<string, SharedFunds>;
  /** What closes have added to its pots and settled, each with the reach of the period that closed. */
  readonly pots: readonly Reached<Pot>[];
  readonly settled: readonly SettledBy[];
  /** By the id of a closed period that has corrections to bill: its pots so far, and the payer's invoice that has it. */
  readonly earlierPots: ReadonlyMap<string, readonly Pot[]>;
  readonly hosts: ReadonlyMap<string, string>;
  /** By the id of each period of a payer. */
  readonly sections: ReadonlyMap<string, readonly Section[]>;
}

/** The part that is read from history, by period id. */
export interface Prepared {
  /** For `unpaidOf`. */
  readonly probed: ReadonlyMap<string, readonly Payment[]>;
  /** Of a closed period that has corrections to bill: what earlier invoices have made it, without its entries. */
  readonly invoiced: ReadonlyMap<string, Decimal>;
}

export const NO_DEALINGS: Dealings = {
  items: [],
  funds: new Map(),
  pots: [],
  settled: [],
  earlierPots: new Map(),
  hosts: new Map(),
  sections: new Map(),
  probed: new Map(),
  invoiced: new Map(),
};

/** `startUs` is that of the period too, or null for a member's. */
export type Reached<Row> = Row & { readonly startUs: number | null; readonly reachUs: number };

/** A step in a running total, from which a later invoice finds its own. */
export interface Settled {
  readonly kind: "drawn" | "trueUp" | "grant" | "correction" | "absorbed" | "shifted";
  /** The id of a commitment, a grant or a credit note. For `shifted`, of an invoice whose corrections moved the first three. */
  readonly subject: string;
  readonly amount: Decimal;
}

export type SettledBy = Reached<Settled> & { readonly periodId: string };

/** A member's period, as its payer's invoice sees it. */
export interface Section {
  readonly total: Decimal;
  /** By the id of the invoice that they correct. */
  readonly corrections: ReadonlyMap<string, Decimal>;
  /** The same way: what they have changed in the pots. */
  readonly correctedPots: ReadonlyMap<string, readonly Pot[]>;
  /** Empty once it is closed, since they are then among the payer's. */
  readonly pots: readonly Pot[];
}

export interface Entry {
  readonly name: LineName;
  readonly valuation: Valuation;
  readonly movement?: Movement;
}

/** What the close of one period adds to its bill, and records. */
export interface Settlement extends Section {
  /** Its own, or that of a period which began before it and has closed, since a change may have cut that one short. */
  readonly reachUs: number;
  readonly entries: readonly Entry[];
  /** `pots`, by the id of the period whose usage they are. */
  readonly potsByPeriod: ReadonlyMap<string, readonly Pot[]>;
  readonly settled: readonly Settled[];
}

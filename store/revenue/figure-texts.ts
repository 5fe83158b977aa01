import { decimal, formatMoney } from "../../domain/values/index.js";
import type { Deferrer, InvoicePart } from "./revenue-schemas.js";

type PartRow = Readonly<Record<"plan" | "kind" | "charge" | "meter" | "amount", string>>;
type DeferralRow = Readonly<Record<"added" | "released" | "deferred", string>>;

export function partText(row: PartRow, currency: string): Omit<InvoicePart, "invoice" | "number" | "member"> {
  return {
    plan: row.plan || null,
    kind: row.kind as InvoicePart["kind"],
    charge: row.charge || null,
    meter: row.meter || null,
    amount: formatMoney(decimal(row.amount), currency),
  };
}

export function deferralText(row: DeferralRow, currency: string): Omit<Deferrer, "customer" | "name"> {
  const [added, released, closing] = [decimal(row.added), decimal(row.released), decimal(row.deferred)];
  const money = (amount: bigint): string => formatMoney(amount, currency);
  return {
    opening: money(closing - added + released),
    added: money(added),
    released: money(released),
    closing: money(closing),
  };
}

import type { Account, InvoiceKind, Journal, PeriodSeed } from "../accounts/index.js";
import { customerZone, MEMBERSHIPS, memberOf, tenureAt } from "../cycles/index.js";
import { InvalidDocument } from "../documents/index.js";
import { byKey, type Decimal, derivedId, formatDecimal, type Interval, roundMoney } from "../values/index.js";
import type { Item } from "./item.js";

/** The invoice of an item that has one to itself. */
export function ownInvoice(
  { catalogs, nowUs }: Journal,
  account: Account,
  item: Pick<Item, "kind" | "id">,
  { kind, currency, fromUs, toUs }: Interval & { readonly kind: InvoiceKind; readonly currency: string },
): PeriodSeed {
  const membership = tenureAt(account.subscriptions, fromUs, MEMBERSHIPS);
  return {
    id: derivedId("item", account.id, item.kind, item.id),
    kind,
    cycleId: null,
    currency,
    startUs: fromUs,
    endUs: toUs,
    timezone: customerZone(account.subscriptions, { us: fromUs, isDate: false }),
    catalogVersion: catalogs.inEffect(nowUs)?.version ?? 0,
    payer: membership ? memberOf(membership.subscription).payer : null,
    closesByItself: true,
  };
}

export function refuseField(field: string, message: string): never {
  throw new InvalidDocument("invalidRequest", [{ path: [field], message }]);
}

/** What goes on an invoice as it is must be whole minor units. */
export function checkMoney(field: string, amount: Decimal, currency: string): void {
  if (roundMoney(amount, currency) !== amount)
    refuseField(field, `${formatDecimal(amount)} has more places than ${currency}`);
}

/** Equal for two spellings of one request. */
export function requestText(request: object): string {
  const given = Object.entries(request).filter(([, value]) => value !== null && value !== undefined);
  return JSON.stringify(given.sort(byKey), (_, value) => (typeof value === "bigint" ? `${value}` : value));
}

// A subscription's negotiated terms, as a form shows them and as the API takes them.
import type { Subscription } from "../api/answers.js";
import type { Filters } from "../route.js";
import type { TaskInput } from "../ui/task-field.js";

interface Discount {
  readonly percent: string | number;
}

export const TERMS: readonly TaskInput[] = [
  {
    name: "fee",
    field: "overrides.fee",
    label: "Negotiated fee",
    type: "decimal",
    help: "For each cycle, in place of the plan's.",
  },
  { name: "discount", field: "discounts", label: "Discount, %", type: "decimal", help: "On all usage." },
  { name: "spendLimit", label: "Spend limit", type: "decimal", help: "Enforcement refuses usage beyond it." },
  {
    name: "invoiceThreshold",
    label: "Invoice threshold",
    type: "decimal",
    help: "Usage that reaches it is invoiced at once.",
  },
  { name: "trialEnd", label: "Trial ends", type: "date" },
];

export const QUANTITY: TaskInput = { name: "quantity", label: "Quantity", type: "decimal", help: "1 if left empty." };

const PLAIN = ["spendLimit", "invoiceThreshold", "trialEnd", "quantity"] as const;

/** The form has one discount: the first on all usage for all time. */
function discountsOf(subscription?: Subscription): { general?: Discount; others: Discount[] } {
  const all = (subscription?.discounts ?? []) as Discount[];
  const general = all.find((discount) => Object.keys(discount).length === 1);
  return { general, others: all.filter((discount) => discount !== general) };
}

export function termsShown(subscription: Subscription): Filters {
  const text = (value: unknown): string | undefined => (value === undefined ? undefined : String(value));
  const { trialEnd, timezone: timeZone } = subscription;
  const isInstant = typeof trialEnd === "string" && trialEnd.includes("T");
  return {
    ...Object.fromEntries(PLAIN.map((name) => [name, text(subscription[name])])),
    ...(isInstant && { trialEnd: new Date(trialEnd).toLocaleDateString("sv", { timeZone }) }),
    fee: text((subscription.overrides as { fee?: unknown } | undefined)?.fee),
    discount: text(discountsOf(subscription).general?.percent),
  };
}

/** Whether it has terms that the form does not show. */
export function hasOtherTerms(subscription: Subscription): boolean {
  const overridden = Object.keys(subscription.overrides ?? {});
  return (
    overridden.some((name) => name !== "fee") ||
    discountsOf(subscription).others.length > 0 ||
    subscription.markupPercent !== undefined
  );
}

/** Only those that differ from the subscription's, with null for one that is cleared. */
export function termsChanged(values: Filters, subscription?: Subscription): Record<string, unknown> {
  const before = subscription ? termsShown(subscription) : {};
  const differs = (name: string): boolean => values[name] !== before[name];
  const changed: Record<string, unknown> = Object.fromEntries(
    PLAIN.filter(differs).map((name) => [name, values[name] ?? null]),
  );
  if (differs("fee")) {
    const overrides = { ...(subscription?.overrides as object | undefined), fee: values.fee };
    changed.overrides = Object.values(overrides).some((term) => term !== undefined) ? overrides : null;
  }
  if (differs("discount")) {
    const discounts = [...discountsOf(subscription).others, ...(values.discount ? [{ percent: values.discount }] : [])];
    changed.discounts = discounts.length > 0 ? discounts : null;
  }
  return changed;
}

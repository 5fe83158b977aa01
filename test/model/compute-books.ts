/** Every verdict, invoice and wallet as one batch computation from the inputs, by the rules in `domain/audit/`. */

import { costsOf } from "../../domain/audit/costs.js";
import { Credit } from "../../domain/audit/credit.js";
import { remembering } from "../../domain/audit/distinct.js";
import { hasMoney, type Purse } from "../../domain/audit/index.js";
import { Usage } from "../../domain/audit/usage.js";
import { isPartlyFree, withWriteOff } from "../../domain/audit/write-off.js";
import { catalogSchema } from "../../domain/catalog/index.js";
import { isoText, microsOf } from "./calendar.js";
import { type BilledCycle, Customer } from "./customer.js";
import { exact, minorDigits, sum, toMinor } from "./exact.js";
import type { GrantDocument, LaterVersion, ModelInputs } from "./inputs.js";
import { judgeEvents, type Verdict } from "./judge-events.js";

export interface ModelLine {
  kind: "usage" | "fee" | "minimum" | "discount";
  charge: string | null;
  group?: Record<string, string | null>;
  events?: number;
  quantity?: string;
  covered?: string;
  billable?: string;
  exactAmount: string;
  amount: string;
}

/** One cycle of a customer, as if it had closed after its last event. */
export interface ModelInvoice {
  customer: string;
  currency: string;
  periodStart: string;
  periodEnd: string;
  ratedEvents: number;
  /** Every line but the credit. */
  lines: ModelLine[];
  /** What sign × totalCost adds up to over the cycle's facts, once it is closed. */
  exactCost: string;
  /** And while it is open. */
  exactUsageCost: string;
  totalBeforeCredit: string;
  /** Paid from grants and the plan's credit, exactly. */
  drawn: string;
  total: string;
}

export interface ModelBooks {
  events: Record<Verdict | "read", number>;
  verdicts: Verdict[];
  /** By customer, then cycle. */
  invoices: ModelInvoice[];
  /** What is left of each customer's grants, expired ones included and the plan's credit left out. */
  wallets: Map<string, { balance: string; usedUp: boolean }>;
}

const purseOf = ({ id, amount, priority = 0, charges, where, start, expires }: GrantDocument): Purse => ({
  id,
  priority,
  charges,
  where,
  startUs: start ? microsOf(start) : -Infinity,
  endUs: expires ? microsOf(expires) : Infinity,
  left: exact(amount),
});

function invoiceOf({ name: customer, standing }: Customer, billed: BilledCycle, purses: Purse[]): ModelInvoice {
  const { cycle, spans, events } = billed;
  const rated = new Set(events);
  const inTimeOrder = standing
    .filter(({ timeUs }) => timeUs < cycle.endUs)
    .map((event) => (rated.has(event) ? event : { ...event, onlyLevel: true }))
    .sort((a, b) => a.timeUs - b.timeUs);
  const usage = new Usage(cycle, spans, remembering());
  for (const event of inTimeOrder) usage.add(event);
  const costs = costsOf(usage);
  const payment = new Credit(new Usage(cycle, spans, remembering()), costs, purses);
  if (payment.needsEvents || isPartlyFree(spans)) for (const event of inTimeOrder) payment.add(event);
  const { drawn, credit } = withWriteOff(payment.finish(), costs, cycle, spans);

  const { currency } = cycle;
  const money = (amount) => toMinor(amount, currency).toFixed(minorDigits(currency));
  const amounts = (cost) => ({ exactAmount: cost.toFixed(), amount: money(cost) });
  const lines: ModelLine[] = [
    ...costs.usageLines
      .filter((line) => line.events > 0 || !line.cost.isZero() || !line.quantity.isZero())
      .map(({ charge, group, events, quantity, covered, billable, cost }) => ({
        kind: "usage" as const,
        charge,
        group,
        events,
        quantity: quantity.toFixed(),
        covered: covered.toFixed(),
        billable: billable.toFixed(),
        ...amounts(cost),
      })),
    ...costs.termLines.map(({ kind, charge, cost }) => ({ kind, charge, ...amounts(cost) })),
  ];
  return {
    customer,
    currency,
    periodStart: isoText(BigInt(cycle.startUs)),
    periodEnd: isoText(BigInt(cycle.endUs)),
    ratedEvents: events.length,
    lines,
    exactCost: sum(lines.map(({ exactAmount }) => exact(exactAmount))).toFixed(),
    exactUsageCost: sum(costs.usageLines.filter(({ fed }) => fed).map(({ cost }) => cost)).toFixed(),
    totalBeforeCredit: money(costs.total),
    drawn: drawn.toFixed(),
    total: money(costs.total.minus(credit)),
  };
}

export function computeBooks(inputs: ModelInputs): ModelBooks {
  const { catalog, laterVersions = [], subscriptions = [], grants = [], billEmptyPeriodsBefore } = inputs;
  const versions = [{ document: catalog, effectiveUs: 0 }, ...laterVersions].map(
    ({ document, ...times }: LaterVersion, index) => {
      const { currency, meters, priceTables, plans, defaultPlan } = document;
      return {
        version: index + 1,
        ...times,
        spec: catalogSchema.parse({ currency, meters, priceTables, plans, defaultPlan }),
      };
    },
  );
  const customers = new Map<string, Customer>();
  const customerNamed = (name: string): Customer =>
    customers.get(name) ?? (customers.set(name, new Customer(name, versions, inputs)).get(name) as Customer);
  for (const { customer } of [...(catalog.subscriptions ?? []), ...subscriptions, ...grants]) customerNamed(customer);

  const verdicts = judgeEvents(inputs, customerNamed);
  const events = { read: verdicts.length, rated: 0, unrated: 0, duplicate: 0, rejected: 0 };
  for (const verdict of verdicts) events[verdict] += 1;

  const books: ModelBooks = { events, verdicts, invoices: [], wallets: new Map() };
  for (const name of [...customers.keys()].sort()) {
    const own = grants.filter(({ customer }) => customer === name);
    const purses = own.map(purseOf);
    for (const billed of customerNamed(name).invoiced(billEmptyPeriodsBefore ? microsOf(billEmptyPeriodsBefore) : 0)) {
      const { currency, startUs } = billed.cycle;
      const pays = (grant: GrantDocument) =>
        (grant.currency ?? catalog.currency) === currency && !inputs.cameTooLate?.(grant, startUs);
      books.invoices.push(
        invoiceOf(
          customerNamed(name),
          billed,
          purses.filter((purse, index) => pays(own[index]) && !own[index].revoked && hasMoney(purse)),
        ),
      );
    }
    books.wallets.set(name, {
      balance: sum(purses.map(({ left }) => left)).toFixed(),
      usedUp: purses.some(({ left }) => left.isZero()),
    });
  }
  return books;
}

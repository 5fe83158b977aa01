import { sql } from "kysely";
import { type Period, termsOf } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { grouped } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import { getCustomer } from "../accounts/index.js";
import { isPayer } from "../contracts/index.js";
import type { Needs } from "../needs.js";
import { type Forecast, forecastView, loadCurrentCycle, timezoneAt } from "../series/index.js";

interface Named {
  readonly id: string;
  readonly name: string | null;
}

/** What a customer may know of its own terms. */
export interface Summary extends Named {
  readonly seller: string | null;
  readonly timezone: string;
  readonly plan: string | null;
  readonly meters: readonly MeterSummary[];
  readonly forecast: Forecast | null;
  readonly invoiceId: string | null;
  readonly isPayer: boolean;
  readonly children: readonly Named[];
}

interface MeterSummary {
  readonly meter: string;
  readonly additive: boolean;
  readonly charges: readonly { readonly charge: string; readonly displayName: string | null }[];
  readonly dimensions: readonly string[];
}

const MAX_CHILDREN = 1000;

/** `dimensions` are offered besides those by which the charges are grouped. */
export function readSummary(
  { db, catalogs, clock }: Needs<"catalogs" | "clock" | "db">,
  customer: string,
  dimensions: readonly string[] = [],
): Promise<Summary> {
  const nowUs = clock.nowUs();
  return db.transaction(
    async (tx) => {
      const history = await catalogs.load(tx);
      const { account, cycle } = await loadCurrentCycle(tx, history, customer, nowUs);
      const plan = cycle?.own && termsOf(history, cycle.own).at(nowUs).plan;
      const children = builder(tx)
        .selectFrom("accounts")
        .select(["customer as id", sql<string | null>`profile->>'name'`.as("name")])
        .where("parent", "=", customer);
      return {
        id: customer,
        name: (await getCustomer(tx, customer)).name,
        seller: history.inEffect(nowUs)?.catalog.spec.seller?.name ?? null,
        timezone: timezoneAt(account, history, nowUs),
        plan: plan ? (plan.spec.displayName ?? plan.name) : null,
        meters: metersOf(history, cycle?.periods ?? [], dimensions),
        forecast: cycle ? forecastView(history, cycle, nowUs) : null,
        invoiceId: cycle?.invoiceId ?? null,
        isPayer: await isPayer(tx, customer),
        children: await children.orderBy("customer").limit(MAX_CHILDREN).execute(),
      };
    },
    { snapshot: true },
  );
}

function metersOf(catalogs: CatalogHistory, cycles: readonly Period[], more: readonly string[]): MeterSummary[] {
  const plans = new Set(cycles.flatMap((cycle) => termsOf(catalogs, cycle).spans.map(({ plan }) => plan)));
  const charges = [...plans].flatMap((plan) => [...plan.chargesByMeter.values()].flat());
  return [...grouped(charges, ({ meter }) => meter?.name ?? "")].map(([meter, own]) => {
    const isGauge = own.some((charge) => charge.meter?.sharing === "held");
    const names = new Map(own.map(({ name, spec }) => [name, spec.displayName ?? null]));
    const billed = [...new Set(own.flatMap(({ groupBy }) => groupBy))];
    const dividesAll = (name: string): boolean => own.every(({ groupBy }) => groupBy.includes(name));
    return {
      meter,
      additive: own.every((charge) => charge.meter?.additive),
      charges: [...names].map(([charge, displayName]) => ({ charge, displayName })),
      dimensions: isGauge ? billed.filter(dividesAll) : [...new Set([...billed, ...more])],
    };
  });
}

import { type Account, Journal, type Period, periodAt, termsOf } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { cycleAt, tenuresOf } from "../../domain/cycles/index.js";
import { FORECAST_METHOD, forecastOf } from "../../domain/series/index.js";
import { formatDecimal, formatInstant, sumOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts, noSuchCustomer } from "../accounts/index.js";

type Figures = Readonly<Record<"quantitySoFar" | "quantity" | "costSoFar" | "cost", string>>;

export type Forecast = typeof FORECAST_METHOD &
  Readonly<Record<"asOf" | "periodStart" | "periodEnd" | "currency" | "costSoFar" | "cost", string>> & {
    readonly quantitySoFar: string | null;
    readonly quantity: string | null;
    readonly meters: readonly (Figures & { readonly meter: string })[];
  };

/** In a snapshot. The cycle is undefined where no plan covers the present. */
export async function loadCurrentCycle(
  tx: Sql,
  catalogs: CatalogHistory,
  customer: string,
  nowUs: number,
): Promise<{ account: Account; cycle: Period | undefined }> {
  const account = (await loadAccounts(tx, new Map([[customer, nowUs]]))).get(customer);
  if (!account) throw noSuchCustomer(customer);
  return { account, cycle: periodAt(new Journal(catalogs, nowUs), account, nowUs) };
}

/** That of the subscription in force at a time, or else of the next or the last. A member of a tree has its payer's. */
export function timezoneAt({ subscriptions }: Account, catalogs: CatalogHistory, timeUs: number): string {
  const tenures = tenuresOf(subscriptions);
  const { startUs = 0, endUs = Infinity } = tenures.find((each) => each.endUs > timeUs) ?? tenures.at(-1) ?? {};
  return cycleAt(subscriptions, catalogs, Math.min(Math.max(timeUs, startUs), endUs - 1))?.timezone ?? "UTC";
}

/** Of one meter, or of all. */
export function forecastView(catalogs: CatalogHistory, cycle: Period, nowUs: number, meter?: string): Forecast {
  const all = forecastOf(cycle, termsOf(catalogs, cycle), nowUs);
  const own = all.filter((each) => each.meter === (meter ?? each.meter));
  const figuresOf = (some: typeof all): Figures => {
    const total = (field: keyof Figures): string => formatDecimal(sumOf(some, (each) => each[field]));
    const [quantitySoFar, costSoFar] = [total("quantitySoFar"), total("costSoFar")];
    return { quantitySoFar, quantity: total("quantity"), costSoFar, cost: total("cost") };
  };
  return {
    ...FORECAST_METHOD,
    asOf: formatInstant(nowUs),
    periodStart: formatInstant(cycle.startUs),
    periodEnd: formatInstant(cycle.endUs),
    currency: cycle.currency,
    ...figuresOf(own),
    ...(meter === undefined && { quantitySoFar: null, quantity: null }),
    meters: own.map((each) => ({ meter: each.meter, ...figuresOf([each]) })),
  };
}

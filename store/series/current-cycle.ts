import { type Account, calendarMonthAt, Journal, type Period, periodAt, termsOf } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { cycleAt, tenuresOf } from "../../domain/cycles/index.js";
import { FORECAST_METHOD, forecastOf } from "../../domain/series/index.js";
import { formatDecimal, formatInstant, grouped, type Interval, sumOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts, noSuchCustomer } from "../accounts/index.js";
import { openMembers } from "../contracts/index.js";
import { loadCycles } from "./load-cycles.js";

type Figures = Readonly<Record<"quantitySoFar" | "quantity" | "costSoFar" | "cost", string>>;

export type Forecast = typeof FORECAST_METHOD &
  Readonly<Record<"asOf" | "periodStart" | "periodEnd" | "currency" | "costSoFar" | "cost", string>> & {
    readonly quantitySoFar: string | null;
    readonly quantity: string | null;
    readonly meters: readonly (Figures & { readonly meter: string })[];
  };

/** The cycle that is running. A payer with no plan has the calendar month. */
export interface CurrentCycle extends Interval {
  readonly currency: string;
  /** Null for a member, and until there is a draft. */
  readonly invoiceId: string | null;
  /** Undefined where no plan covers the present. */
  readonly own: Period | undefined;
  /** Its members' cycles that have begun and that its invoice will have, and last its own. */
  readonly periods: readonly Period[];
}

/** In a snapshot. */
export async function loadCurrentCycle(
  tx: Sql,
  catalogs: CatalogHistory,
  customer: string,
  nowUs: number,
  withMembers = true,
): Promise<{ account: Account; cycle: CurrentCycle | undefined }> {
  const account = (await loadAccounts(tx, new Map([[customer, nowUs]]))).get(customer);
  if (!account) throw noSuchCustomer(customer);
  const own = periodAt(new Journal(catalogs, nowUs), account, nowUs);
  const host = own ?? account.periods.find((each) => each.kind === "cycle" && each.owes && each.startUs <= nowUs);
  const { fromUs, toUs } = host ? { fromUs: host.startUs, toUs: host.endUs } : calendarMonthAt(nowUs);
  const open = withMembers && account.settles ? await openMembers(tx, customer) : [];
  const due = open.filter(({ startUs, endUs }) => startUs <= nowUs && fromUs < endUs && endUs <= toUs);
  const currency = (host ?? due[0])?.currency;
  const members = await loadCycles(
    tx,
    due.filter((each) => each.currency === currency),
  );
  const periods = own ? [...members, own] : members;
  if (currency === undefined || periods.length === 0) return { account, cycle: undefined };
  const invoiceId = host?.stored && host.invoiced && host.payer === null ? host.id : null;
  return { account, cycle: { fromUs, toUs, currency, invoiceId, own, periods } };
}

/** That of the subscription in force at a time, or else of the next or the last. A member of a tree has its payer's. */
export function timezoneAt({ subscriptions }: Account, catalogs: CatalogHistory, timeUs: number): string {
  const tenures = tenuresOf(subscriptions);
  const { startUs = 0, endUs = Infinity } = tenures.find((each) => each.endUs > timeUs) ?? tenures.at(-1) ?? {};
  return cycleAt(subscriptions, catalogs, Math.min(Math.max(timeUs, startUs), endUs - 1))?.timezone ?? "UTC";
}

/** Of one meter, or of all. */
export function forecastView(catalogs: CatalogHistory, cycle: CurrentCycle, nowUs: number, meter?: string): Forecast {
  const all = cycle.periods.flatMap((period) => forecastOf(period, termsOf(catalogs, period), nowUs));
  const own = all.filter((each) => each.meter === (meter ?? each.meter));
  const figuresOf = (some: typeof all): Figures => {
    const total = (field: keyof Figures): string => formatDecimal(sumOf(some, (each) => each[field]));
    const [quantitySoFar, costSoFar] = [total("quantitySoFar"), total("costSoFar")];
    return { quantitySoFar, quantity: total("quantity"), costSoFar, cost: total("cost") };
  };
  return {
    ...FORECAST_METHOD,
    asOf: formatInstant(nowUs),
    periodStart: formatInstant(cycle.fromUs),
    periodEnd: formatInstant(cycle.toUs),
    currency: cycle.currency,
    ...figuresOf(own),
    ...(meter === undefined && { quantitySoFar: null, quantity: null }),
    meters: [...grouped(own, (each) => each.meter)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, some]) => ({ meter: name, ...figuresOf(some) })),
  };
}

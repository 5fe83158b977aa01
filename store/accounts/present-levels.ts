import { sql } from "kysely";
import { Journal, periodAt, termsOf } from "../../domain/accounts/index.js";
import { gaugesOf } from "../../domain/billing/index.js";
import { decimal, formatDecimal, formatOptionalInstant } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Needs } from "../needs.js";
import { loadAccounts } from "./account-rows.js";
import { noSuchCustomer } from "./customers.js";

export interface PresentLevel {
  readonly meter: string;
  readonly level: string;
  readonly resources: number;
  readonly since: string | null;
}

/** Of the gauges that the running cycle bills, by meter. */
export function readPresentLevels(
  runtime: Needs<"catalogs" | "clock" | "db">,
  customer: string,
): Promise<PresentLevel[]> {
  return runtime.db.transaction(
    async (tx) => {
      const [catalogs, nowUs] = [await runtime.catalogs.load(tx), runtime.clock.nowUs()];
      const account = (await loadAccounts(tx, new Map([[customer, nowUs]]))).get(customer);
      if (!account) throw noSuchCustomer(customer);
      const period = periodAt(new Journal(catalogs, nowUs), account, nowUs);
      const gauges = period ? gaugesOf(termsOf(catalogs, period)) : [];
      const held = await builder(tx)
        .selectFrom("gauge_levels")
        .select([
          "gauge",
          sql<string>`sum(value)`.as("level"),
          sql<number>`count(*)`.as("resources"),
          sql<number>`max(set_at)`.as("sinceUs"),
        ])
        .where("customer", "=", customer)
        .where(sql<boolean>`book = 0 and set_at <= ${instant(nowUs)} and until_at > ${instant(nowUs)}`)
        .groupBy("gauge")
        .execute();
      return [...new Map(gauges.map(({ key, meter }) => [meter.name, key]))].map(([meter, key]) => {
        const { level = "0", resources = 0, sinceUs = null } = held.find(({ gauge }) => gauge === key) ?? {};
        return { meter, level: formatDecimal(decimal(level)), resources, since: formatOptionalInstant(sinceUs) };
      });
    },
    { snapshot: true },
  );
}

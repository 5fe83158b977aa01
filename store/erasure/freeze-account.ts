import { sql } from "kysely";
import {
  type Account,
  erasablePeriods,
  erasedNames,
  erasedVariance,
  type Journal,
} from "../../domain/accounts/index.js";
import { parseInstant } from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts, renameLines } from "../accounts/index.js";
import { leaveAct } from "../acts/index.js";
import { recallLeases } from "../enforcement/index.js";
import type { Image } from "../ledger/index.js";
import type { Needs } from "../needs.js";
import { eraseFromAuditLog } from "./erase-copies.js";

interface Times {
  readonly erasedUs: number;
  readonly beforeUs: number;
}

/** Under the account's lock, with all its periods loaded: erases what the books hold, and asks for the rest. */
export async function freezeAccount(tx: Sql, journal: Journal, account: Account, times: Times): Promise<void> {
  const [db, { customer }] = [builder(tx), account];
  const own = sql<boolean>`customer = ${customer}`;
  const row = { erased_at: instant(times.erasedUs), before_at: instant(times.beforeUs) };
  await db
    .insertInto("erasures")
    .values({ customer, ...row, asked: 1 })
    .onConflict((conflict) => conflict.column("customer").doUpdateSet({ ...row, asked: sql`erasures.asked + 1` }))
    .execute();

  const periods = erasablePeriods(account);
  const ids = periods.map(({ id }) => id);
  await db.updateTable("periods").set({ erased: true }).where("book", "=", 0).where("id", "=", anyOf(ids)).execute();
  await renameLines(tx, periods.flatMap(erasedNames));
  for (const period of periods) {
    if (period.variance)
      journal.periods.add(Object.assign(period, { variance: erasedVariance(period, period.variance) }));
  }

  await db.deleteFrom("gauge_levels").where("book", "=", 0).where(own).execute();
  await db.deleteFrom("gauge_seals").where(own).execute();
  await db.deleteFrom("reservations").where(own).execute();
  await db.deleteFrom("budgets").where(own).where(sql<boolean>`filter::text <> '{}'`).execute();
  await db.deleteFrom("leases").where(own).where(sql<boolean>`("group" is not null or budgets is not null)`).execute();
  await recallLeases(tx, customer);
  // Its entry would show the name.
  await leaveAct(tx);
  await db.updateTable("accounts").set("profile", sql`profile - '{name,metadata}'::text[]`).where(own).execute();
  await eraseFromAuditLog(tx, customer);
}

/** In a recovery, for the image of a row of `erasures`. It leaves history to `finishErasures`. */
export function redoErasure(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  image: Image,
): Promise<void> {
  const customer = image.customer as string;
  const [erasedUs, beforeUs] = [parseInstant(image.erased_at) as number, parseInstant(image.before_at) as number];
  return runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer] }, (journal, accounts) =>
      freezeAccount(tx, journal, accounts.get(customer) as Account, { erasedUs, beforeUs }),
    ),
  );
}

import { sql } from "kysely";
import { DAY_US, type Decimal, decimal, formatDecimal, HOUR_US, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, type Row } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { IS_OPEN_SECTION } from "../contracts/index.js";
import type { Needs } from "../needs.js";

/** Its `alert` in a webhook. */
export const SPEND_ALERT = "spend-alert";

export interface SpendAlert {
  readonly amount: string;
  readonly currency: string;
}

/** A cycle whose customer's alert has not fired in it. */
export interface WatchedCycle extends SpendAlert {
  readonly customer: string;
  readonly id: string;
  readonly startUs: number;
  readonly endUs: number;
  /** The members' cycles that its invoice will have. */
  readonly members: readonly { readonly customer: string; readonly id: string }[];
}

/** Each change is kept for ever, and whoever holds a link can make one. */
const MAX_SET_PER_HOUR = 20;

export async function getSpendAlert(db: Sql, customer: string): Promise<SpendAlert | null> {
  const [row] = await builder(db).selectFrom("spend_alerts").selectAll().where("customer", "=", customer).execute();
  return row ? alertOf(row) : null;
}

export function setSpendAlert(
  { db, clock }: Needs<"clock" | "db">,
  customer: string,
  amount: Decimal,
  currency: string,
): Promise<SpendAlert> {
  const [alert, nowUs] = [{ amount: formatDecimal(amount), currency }, clock.nowUs()];
  return db.transaction(async (tx) => {
    const known = await getSpendAlert(tx, customer);
    if (known?.amount === alert.amount && known.currency === currency) return known;
    const recent = await builder(tx)
      .selectFrom("act_changes")
      .innerJoin("acts", "acts.id", "act")
      .select("act")
      .where(sql<boolean>`kind = 'spendAlert' and act_changes.id = ${customer} and after is not null`)
      .where("acted_at", ">", instant(nowUs - HOUR_US))
      .execute();
    if (recent.length >= MAX_SET_PER_HOUR) {
      throw new MeterlineError("tooManyRequests", `A spend alert is set at most ${MAX_SET_PER_HOUR} times in an hour`);
    }
    const row = { ...alert, created_at: instant(nowUs) };
    await builder(tx)
      .insertInto("spend_alerts")
      .values({ customer, ...row })
      .onConflict((conflict) => conflict.column("customer").doUpdateSet(row))
      .execute();
    return alert;
  });
}

export async function removeSpendAlert(db: Sql, customer: string): Promise<void> {
  await builder(db).deleteFrom("spend_alerts").where("customer", "=", customer).execute();
}

/** By customer and start, after this one. A cycle is watched for a day past its end, since its last usage may be late. */
export async function watchedCycles(
  db: Sql,
  after: Pick<WatchedCycle, "customer" | "startUs">,
  nowUs: number,
  limit: number,
): Promise<WatchedCycle[]> {
  const rows = await builder(db)
    .selectFrom("spend_alerts as a")
    .innerJoin("periods as p", (join) =>
      join.onRef("p.customer", "=", "a.customer").onRef("p.currency", "=", "a.currency"),
    )
    .select(["a.customer", "amount", "a.currency", "p.id", "start_at as startUs", "end_at as endUs"])
    .select(
      sql<WatchedCycle["members"]>`(
        select coalesce(json_agg(json_build_object('customer', m.customer, 'id', m.id)), '[]') from periods m
        where m.payer = p.customer and m.currency = p.currency and m.end_at > p.start_at and m.end_at <= p.end_at
          and ${sql.raw(IS_OPEN_SECTION)})`.as("members"),
    )
    // A payer with no plan has periods with no terms.
    .where(sql<boolean>`(not retired or (kind = 'cycle' and owes))`)
    .where(sql<boolean>`book = 0 and end_at > greatest(a.created_at, ${instant(nowUs - DAY_US)})`)
    .where("a.customer", ">=", after.customer)
    .where(sql<boolean>`(a.customer, start_at) > (${after.customer}, ${instant(after.startUs)})`)
    .where(
      sql<boolean>`not exists (select from fired_alerts where (period_id, alert, threshold) = (p.id, ${SPEND_ALERT}, amount))`,
    )
    .orderBy("a.customer")
    .orderBy("start_at")
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...row, ...alertOf(row) }));
}

function alertOf({ amount, currency }: Pick<Row<"spend_alerts">, "amount" | "currency">): SpendAlert {
  return { amount: formatDecimal(decimal(amount)), currency };
}

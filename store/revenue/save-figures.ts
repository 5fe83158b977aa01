import { formatDecimal, sumOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { CustomerMonth } from "../accounting/index.js";

/** One month's customers in `(after, last]`. A null `last` is the end. */
interface Stretch {
  readonly month: string;
  readonly after: string;
  readonly last: string | null;
}

const IN_STRETCH = "month = $1 and customer > $2 and ($3::text is null or customer <= $3)";

/** Replaces the stretch's rows. The month's totals follow, so that they always equal what they open to. */
export async function saveFigures(tx: Sql, stretch: Stretch, figures: readonly CustomerMonth[]): Promise<void> {
  const { month, after, last } = stretch;
  await addToTotals(tx, stretch, -1);
  for (const table of ["revenue_parts", "revenue_customers"]) {
    await tx.query(`delete from ${table} where ${IN_STRETCH}`, [month, after, last]);
  }
  const parts = figures.flatMap(({ customer, earned }) => earned.map((part, place) => ({ ...part, customer, place })));
  await insertRows(tx, "revenue_parts", parts, {
    month: ["timestamptz", () => month],
    customer: ["text", ({ customer }) => customer],
    place: ["int", ({ place }) => place],
    currency: ["text", ({ currency }) => currency],
    plan: ["text", ({ plan }) => plan ?? ""],
    kind: ["text", ({ kind }) => kind],
    charge: ["text", ({ charge }) => charge ?? ""],
    meter: ["text", ({ meter }) => meter ?? ""],
    member: ["text", ({ member }) => member],
    invoice_id: ["uuid", ({ shownOn }) => shownOn],
    amount: ["numeric", ({ amount }) => formatDecimal(amount)],
  });
  const sums = figures.flatMap(({ customer, earned, deferrals }) =>
    [...new Set([...earned, ...deferrals].map(({ currency }) => currency))].map((currency) => ({
      customer,
      currency,
      revenue: sumOf(earned, (part) => (part.currency === currency ? part.amount : 0n)),
      deferral: deferrals.find((each) => each.currency === currency),
    })),
  );
  await insertRows(tx, "revenue_customers", sums, {
    month: ["timestamptz", () => month],
    customer: ["text", ({ customer }) => customer],
    currency: ["text", ({ currency }) => currency],
    revenue: ["numeric", ({ revenue }) => formatDecimal(revenue)],
    added: ["numeric", ({ deferral }) => formatDecimal(deferral?.added ?? 0n)],
    released: ["numeric", ({ deferral }) => formatDecimal(deferral?.released ?? 0n)],
    deferred: ["numeric", ({ deferral }) => formatDecimal(deferral?.balance ?? 0n)],
  });
  if (sums.length > 0) await addToTotals(tx, stretch, 1);
}

async function addToTotals(tx: Sql, { month, after, last }: Stretch, sign: 1 | -1): Promise<void> {
  await tx.query(
    `with parts as (
       insert into revenue_totals as t (month, key, currency, plan, kind, charge, meter, amount)
       select month, encode(substr(sha256(convert_to(row(currency, plan, kind, charge, meter)::text, 'UTF8')), 1, 16), 'hex')::uuid,
              currency, plan, kind, charge, meter, ${sign} * sum(amount)
       from revenue_parts where ${IN_STRETCH} group by month, currency, plan, kind, charge, meter
       on conflict (month, key) do update set amount = t.amount + excluded.amount)
     insert into deferred_totals as t (month, currency, added, released, deferred)
     select month, currency, ${sign} * sum(added), ${sign} * sum(released), ${sign} * sum(deferred)
     from revenue_customers where ${IN_STRETCH} group by month, currency
     on conflict (month, currency) do update
     set added = t.added + excluded.added, released = t.released + excluded.released, deferred = t.deferred + excluded.deferred`,
    [month, after, last],
  );
}

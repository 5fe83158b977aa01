import { type Expression, sql } from "kysely";
import { type Closable, type CloseScope, whyDue } from "../../domain/invoicing/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { IS_OPEN_SECTION } from "../contracts/index.js";
import { HELD_CUSTOMERS } from "../replay/index.js";
import type { InvoiceRef } from "./invoices.js";

export type DuePeriod = InvoiceRef & { readonly requested: boolean };

/** Of a row `p` of `periods`. With `closes_by_itself`, it is the predicate of the index by end. */
export const CLOSABLE = sql<boolean>`p.book = 0 and p.closed_at is null and (not p.retired or p.carried_facts > 0 or p.owes)`;

/** Of the same. A member's period closes only with its payer's. */
export const HAS_OWN_CLOSE = sql<boolean>`(p.payer is null or p.kind <> 'cycle' or not p.invoiced)`;

/** Earliest end first, so each customer's are in order. */
export function findDue(db: Sql, scope: CloseScope, except: readonly string[], limit: number): Promise<DuePeriod[]> {
  return selectDue(db, scope, sql`p.customer <> all(${except})`, limit);
}

/** Those of the periods that are due, in the same order. */
export function stillDue(db: Sql, scope: CloseScope, ids: readonly string[]): Promise<DuePeriod[]> {
  return selectDue(db, scope, sql`p.id = ${anyOf(ids)}`, ids.length);
}

async function selectDue(db: Sql, scope: CloseScope, filter: Expression<boolean>, limit: number): Promise<DuePeriod[]> {
  const requested = anyOf(scope.requestedIds);
  const closable = builder(db).selectFrom("periods as p").selectAll("p").where(CLOSABLE).where(filter);
  const unasked = closable.where(HAS_OWN_CLOSE).where((eb) => eb.not(eb("p.id", "=", requested)));
  const ended = unasked
    .where(scope.onlyUninvoiced ? sql<boolean>`not p.invoiced` : sql<boolean>`(p.closes_by_itself or not p.invoiced)`)
    .where("p.end_at", "<=", instant(scope.endedByUs))
    .where(sql<boolean>`not (p.due_at_start and p.invoiced)`);
  const begun = unasked
    .where(sql<boolean>`p.due_at_start and p.closes_by_itself and p.invoiced`)
    .where("p.start_at", "<=", instant(scope.begunByUs));
  const all = scope.host ? closable : ended.unionAll(begun).unionAll(closable.where("p.id", "=", requested));
  const candidates = builder(db)
    .with("holds", () => sql`(${sql.raw(HELD_CUSTOMERS)})`)
    .selectFrom(all.as("p"))
    .innerJoin("accounts as a", "a.customer", "p.customer")
    .leftJoin("finalize_requests as r", (join) =>
      join.onRef("r.period_id", "=", "p.id").on("r.period_id", "=", requested),
    )
    .where(sql<boolean>`(${sql.lit(scope.host !== undefined)} or p.closes_by_itself or r.period_id is not null
      or a.created_at <= ${instant(scope.endedByUs)})`)
    .select("a.created_at as knownUs")
    .select(["p.id", "p.customer", "start_at as startUs", "end_at as endUs", "closes_by_itself as closesByItself"])
    .select(["held", "invoiced", "requested_at as requestedUs", "set_aside as setAside", "opens_at as opensUs"])
    .select(["kind", "payer", "due_at_start as dueAtStart"])
    .$narrowType<Pick<Closable, "kind">>()
    .select(
      // A member that waits holds its payer's invoice, as a failed replay does.
      sql<
        Closable["replay"]
      >`greatest(case when p.customer in (select customer from holds where not failed) then 'underWay'
        when p.customer in (select customer from holds) then 'failed' end,
        case when a.settles and not p.due_at_start then (
          select max(case when m.customer in (select customer from holds where not failed) then 'underWay' else 'failed' end)
          from periods m where m.payer = p.customer and m.currency = p.currency and m.end_at <= p.end_at and ${sql.raw(IS_OPEN_SECTION)}
            and (m.held is not null or m.customer in (select customer from holds)
              or m.customer in (select customer from accounts where set_aside is not null))) end)`.as("replay"),
    )
    .orderBy(sql`end_at, start_at, p.id`);
  // Few periods wait as a rule, so the first read is the only one.
  for (let count = limit + 1000; ; count *= 10) {
    const rows = await candidates.limit(count).execute();
    const due = rows.flatMap((row) => {
      const why = whyDue(row, scope);
      return why ? { id: row.id, customer: row.customer, startUs: row.startUs, requested: why === "requested" } : [];
    });
    if (due.length >= limit || rows.length < count) return due.slice(0, limit);
  }
}

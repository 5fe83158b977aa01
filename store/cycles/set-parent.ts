import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Account } from "../../domain/accounts/index.js";
import { type CustomerSubscription, everRuns, isOfPlan, memberOf, newMembership } from "../../domain/cycles/index.js";
import { isFed } from "../../domain/metering/index.js";
import { formatInstant, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../accounts/index.js";
import { loadCommitments, markSettles } from "../contracts/index.js";
import type { Needs } from "../needs.js";
import { type AsAsked, putSubscriptions, subscriptionsAsAsked } from "./subscriptions.js";

const MAX_DEPTH = 10;

/** Moves a customer, with all below it, under another or out of its tree. Hold every lane: trees change one at a time. */
export async function setParent(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  customer: string,
  parent: string | null,
): Promise<void> {
  const above = parent === null ? [] : await ancestry(tx, parent);
  if (parent !== null && above.length === 0)
    throw new MeterlineError("invalidRequest", `parent: there is no customer ${parent}`);
  if (above.includes(customer)) {
    const path = [customer, ...above.slice(0, above.indexOf(customer) + 1)].join(", under ");
    throw new MeterlineError("treeConflict", `The parent would make a cycle in the account tree: ${path}`);
  }
  const own = builder(tx).updateTable("accounts").where("customer", "=", customer);
  if (
    (await own.set({ parent }).where("parent", "is distinct from", parent).returning("customer").execute()).length === 0
  )
    return;
  const below = await descendants(tx, customer);
  if (below.some(({ depth }) => above.length + depth > MAX_DEPTH)) {
    throw new MeterlineError("treeConflict", `An account tree has at most ${MAX_DEPTH} levels`);
  }

  const root = above.at(-1) ?? customer;
  const customers = below.map((each) => each.customer);
  if (root !== customer || customers.length > 1) await markSettles(tx, root);
  const accounts = await loadAccounts(tx, new Map(customers.map((each) => [each, 0])));
  const asked = await subscriptionsAsAsked(tx, customers);
  const commitments = await loadCommitments(tx, customers);
  const changes = customers.flatMap((member): CustomerSubscription[] => {
    const fromUs = firstUntouchedUs(accounts.get(member) as Account);
    const running =
      member === root ? undefined : commitments.find((each) => each.customer === member && each.endUs > fromUs);
    if (running) {
      const until = `runs until ${formatInstant(running.endUs)}`;
      throw new MeterlineError(
        "treeConflict",
        `Only a tree's root has commitments, and ${running.id} of ${member} ${until}`,
      );
    }
    const ended = (asked.get(member) as AsAsked).all.filter(
      (each) => !isOfPlan(each) && everRuns(each) && (each.endUs ?? Infinity) > fromUs,
    );
    if (ended.length === 1 && ended.every((each) => each.endUs === null && memberOf(each).payer === root)) return [];
    const next =
      member === root
        ? []
        : [newMembership(randomUUID(), { payer: root, calendars: [] }, fromUs, runtime.clock.nowUs())];
    const all = [...ended.map((each) => ({ ...each, endUs: Math.max(each.startUs, fromUs) })), ...next];
    return all.map((subscription) => ({ customer: member, subscription }));
  });
  if (changes.length > 0) await putSubscriptions(runtime, tx, changes);
  await builder(tx)
    .updateTable("top_up_rules")
    .set({ check_at: instant(0) })
    .where("customer", "=", root)
    .execute();
}

/** From when the customer's cycles are open and have no usage. */
function firstUntouchedUs({ periods }: Account): number {
  const touched = periods.filter(
    ({ retired, closedUs, lines }) =>
      !retired && (closedUs !== null || [...lines.values()].some(({ tally }) => isFed(tally))),
  );
  return touched.reduce((us, { endUs }) => Math.max(us, endUs), 0);
}

/** The customer, its parent, and so on up to the root. Empty where there is no such customer. */
export async function ancestry(tx: Sql, customer: string): Promise<string[]> {
  const { rows } = await sql<{ customer: string }>`with recursive above as (
      select customer, parent, 1 as depth from accounts where customer = ${customer}
      union all select a.customer, a.parent, depth + 1 from above join accounts a on a.customer = above.parent)
    select customer from above order by depth`.execute(builder(tx));
  return rows.map((row) => row.customer);
}

/** With the customer itself, at depth 1. */
async function descendants(tx: Sql, customer: string): Promise<{ customer: string; depth: number }[]> {
  const { rows } = await sql<{ customer: string; depth: number }>`with recursive below as (
      select customer, 1 as depth from accounts where customer = ${customer}
      union all select a.customer, depth + 1 from below join accounts a on a.parent = below.customer)
    select * from below order by depth, customer`.execute(builder(tx));
  return rows;
}

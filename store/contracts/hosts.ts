import { sql } from "kysely";
import { type Account, type Journal, reachOf, setOwes, sidesOf } from "../../domain/accounts/index.js";
import { type Guest, openHost } from "../../domain/contracts/index.js";
import { grouped } from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import type { Needs } from "../needs.js";
import { loadCommitments } from "./commitment-rows.js";
import { loadItems } from "./item-rows.js";
import { openMembers } from "./members.js";

/** The customers who may lack an invoice for a member's period, or for a postpaid term that has ended. */
export function findUnhosted(
  { db, clock }: Needs<"clock" | "db">,
  except: readonly string[],
  limit: number,
): Promise<{ customer: string }[]> {
  return sql<{ customer: string }>`select customer from (
      select payer as customer from periods where book = 0 and closed_at is null and payer is not null and not hosted
      union select customer from commitments where type = 'postpaid' and not hosted and end_at <= ${instant(clock.nowUs())}
    ) unhosted where customer <> all(${except}) limit ${limit}`
    .execute(builder(db))
    .then(({ rows }) => rows);
}

/** Opens those invoices, and lets go of any that nothing needs any more. */
export function openHosts(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  customer: string,
): Promise<void> {
  return runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer] }, async (journal, accounts) => {
      const account = accounts.get(customer) as Account;
      // Before they are read, so that a period which is saved meanwhile is looked at again.
      await markHosted(tx, [customer], journal.nowUs);
      const guests = [...(await openMembers(tx, customer)), ...(await endedTerms(tx, journal, account))];
      const distinct = grouped(
        guests,
        ({ currency, endUs, closesByItself }) => `${currency} ${endUs} ${closesByItself}`,
      );
      const hosts = new Set([...distinct.values()].map(([guest]) => openHost(journal, account, guest as Guest).id));

      const others = account.periods.filter(
        ({ id, kind, owes, closedUs }) => owes && kind === "cycle" && closedUs === null && !hosts.has(id),
      );
      const ids = others.map(({ id }) => id);
      const sections = await builder(tx)
        .selectFrom("sections")
        .select("host_id")
        .distinct()
        .where("host_id", "=", anyOf(ids))
        .execute();
      const needed = new Set([
        ...sections.map((row) => row.host_id),
        ...(await loadItems(tx, [], ids)).map(({ period }) => period.id),
      ]);
      for (const period of others)
        setOwes(journal, period, needed.has(period.id) || sidesOf(period).some(({ owes }) => owes));
    }),
  );
}

async function endedTerms(tx: Sql, { nowUs }: Journal, { customer, periods }: Account): Promise<Guest[]> {
  const closed = periods
    .filter(({ kind, payer, closedUs }) => kind === "cycle" && payer === null && closedUs !== null)
    .filter(({ invoiced, owes }) => invoiced || owes);
  return (await loadCommitments(tx, [customer]))
    .filter(({ type, endUs }) => type === "postpaid" && endUs <= nowUs)
    .filter(({ currency, endUs, createdUs }) => {
      return !closed.some(
        (each) => each.currency === currency && endUs <= reachOf(each) && createdUs <= (each.closedUs as number),
      );
    })
    .map(({ currency, endUs, createdUs }) => ({ currency, endUs, closesByItself: endUs > createdUs }));
}

/**
 * With null, after a change to these payers' cycles. A member's row that is locked is being saved, which unsets the
 * mark, and to wait for it could deadlock.
 */
export async function markHosted(tx: Sql, payers: readonly string[], endedByUs: number | null): Promise<void> {
  const hosted = sql.lit(endedByUs !== null);
  await sql`with terms as (
      update commitments set hosted = ${hosted}
      where customer = ${anyOf(payers)} and hosted <> ${hosted} and coalesce(end_at <= ${instant(endedByUs)}, true))
    update periods set hosted = ${hosted} where book = 0 and id = any(array(
      select id from periods where book = 0 and closed_at is null and payer = ${anyOf(payers)} and hosted <> ${hosted}
      for no key update skip locked))`.execute(builder(tx));
}

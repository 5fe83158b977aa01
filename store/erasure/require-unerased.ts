import { MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";

/**
 * For a restored database that has the ledger's entries after this one. ClickHouse and the archive were not restored with
 * it, so a close or a replay from before an erasure would be repeated there on events that have no properties.
 */
export async function requireUnerased(db: Sql, afterEntry: number): Promise<void> {
  const [first] = await db.query<{ customer: string }>(
    `with later as (
       select name, image->>'customer' as customer, sequence from ledger_changes join ledger_entries on id = entry
       where sequence > $1 and name in ('erasures', 'periods', 'replay_accounts'))
     select e.customer from later e join later needing on needing.customer = e.customer and needing.sequence < e.sequence
     where e.name = 'erasures' and needing.name <> 'erasures' and (
       exists (select from accounts, environment where customer = e.customer and history = 'clickhouse')
       or exists (select from archive_parts where customer = e.customer))
     order by e.sequence desc limit 1`,
    [afterEntry],
  );
  if (first === undefined) return;
  throw new MeterlineError(
    "erased",
    `${first.customer} has been billed and then erased since this backup, so ClickHouse or the archive lacks what it was ` +
      "billed from. Restore a later backup. Or restore those from before the erasure too, and pass --accept-loss with a reason.",
  );
}

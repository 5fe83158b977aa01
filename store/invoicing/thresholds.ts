import { sql } from "kysely";
import { type Account, type Period, termsOf } from "../../domain/accounts/index.js";
import { costAhead, countThresholds, type Invoice, thresholdOf, unbilledIn } from "../../domain/invoicing/index.js";
import { type Decimal, decimal, roundMoney } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import { addItem, IS_OPEN_SECTION, openMembers } from "../contracts/index.js";
import { streamedEvents } from "../history/index.js";
import type { Facilities, Needs } from "../needs.js";
import { HELD_CUSTOMERS } from "../replay/index.js";
import { checkBooks, isDamaged } from "./check-books.js";
import { buildDrafts } from "./drafts.js";
import type { InvoiceRef } from "./invoices.js";
import { mendBooks } from "./mend-books.js";

const PERIODS_PER_CHECK = 250;

/** An open cycle whose usage, before discounts and credit, has passed its threshold. */
export interface OverThreshold extends InvoiceRef {
  readonly endUs: number;
  readonly threshold: string;
  /** Its threshold invoices so far. */
  readonly count: number;
  /** It changes when the usage does, or the account's terms or grants. */
  readonly stamp: string;
}

/** It reads counters, so that the rater has no work for it. */
export async function findOverThreshold({ db, clock }: Needs<"clock" | "db">): Promise<OverThreshold[]> {
  const { rows } = await sql<OverThreshold>`
    select p.id, p.customer, p.start_at as "startUs", p.end_at as "endUs", p.threshold, billed.count,
           concat_ws(' ', used.cost, billed.count, p.threshold, a.holder) as stamp
    from periods p join accounts a using (customer),
      lateral (select count(*), coalesce(sum(amount), 0) as amount from periods side join items on period_id = side.id
               where side.book = 0 and side.customer = p.customer and side.end_at = p.end_at and side.cycle_id = p.id) billed,
      lateral (select sum(l.cost) as cost from (
                 select p.id union all select m.id from periods m
                 where a.settles and m.payer = p.customer and m.end_at <= p.end_at and ${sql.raw(IS_OPEN_SECTION)}) own,
               lateral (select cost from lines where book = 0 and period_id = own.id offset 0) l) used
    where p.book = 0 and p.closed_at is null and p.threshold is not null and not p.retired and p.invoiced
      and p.start_at <= ${instant(clock.nowUs())} and a.set_aside is null and used.cost - billed.amount >= p.threshold
      and p.customer not in (select customer from (${sql.raw(HELD_CUSTOMERS)}) holds)`.execute(builder(db));
  return rows;
}

/** Enters an invoice for the cycle's unbilled usage, if that has reached the threshold. Returns false to be called again. */
export async function invoiceThreshold(runtime: Facilities, over: OverThreshold): Promise<boolean> {
  const { db } = runtime;
  const { id, customer, startUs } = over;
  const amount = await db.transaction((tx) => readUnbilled(runtime, tx, over), { snapshot: true });
  if (amount < decimal(over.threshold)) return true;
  const refs = [over, ...(await openMembers(db, customer)).filter(({ endUs }) => endUs <= over.endUs)];
  for (let from = 0; from < refs.length; from += PERIODS_PER_CHECK) {
    const damaged = (await checkBooks(runtime, refs.slice(from, from + PERIODS_PER_CHECK))).filter(isDamaged);
    for (const check of damaged) await mendBooks(runtime, check);
    if (damaged.length > 0) return false;
  }
  await db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer], fromUs: startUs }, async (journal, accounts) => {
      const account = accounts.get(customer) as Account;
      const cycle = account.periods.find((period) => period.id === id);
      if (cycle?.closedUs !== null || cycle.retired || countThresholds(cycle) !== over.count) return;
      await addItem(tx, journal, account, thresholdOf(journal, cycle, amount));
    }),
  );
  return true;
}

async function readUnbilled(runtime: Facilities, tx: Sql, over: OverThreshold): Promise<Decimal> {
  const [catalogs, nowUs] = [await runtime.catalogs.load(tx), runtime.clock.nowUs()];
  const running: Period[] = [];
  const onPosted = ({ periods }: Account): void => {
    running.push(
      ...periods.filter(
        ({ retired, startUs, endUs }) => !retired && startUs < over.endUs && endUs <= over.endUs && nowUs < endUs,
      ),
    );
  };
  const draft = (await buildDrafts(runtime, tx, [over], { onPosted })).get(over.id) as Invoice;
  let amount = unbilledIn(draft);
  for (const period of amount < decimal(over.threshold) ? [] : running) {
    const events = streamedEvents((work) => work(tx), catalogs, period, null);
    amount -= await costAhead(termsOf(catalogs, period), period.lines, events, Math.max(nowUs, period.startUs));
  }
  return roundMoney(amount, draft.currency);
}

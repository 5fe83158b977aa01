import { type Account, erasablePeriods, whyNotErasable } from "../../domain/accounts/index.js";
import { codeOf, formatInstant, MeterlineError, messageOf } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts, noSuchCustomer } from "../accounts/index.js";
import { openPeriodsOf } from "../cycles/index.js";
import { archivedUntil, historyIn, isCopying } from "../history/index.js";
import { obstacles } from "../invoicing/index.js";
import type { Facilities } from "../needs.js";
import { heldCustomers } from "../replay/index.js";
import { awaitRecords } from "./await-records.js";
import { finishErasures } from "./finish-erasures.js";
import { freezeAccount } from "./freeze-account.js";

export interface Erasure {
  readonly customer: string;
  readonly erasedAt: string;
  readonly erasedBefore: string | null;
  readonly cycles: number;
  readonly finished: boolean;
}

const WAIT_MS = 20_000;
const OUTAGES: readonly unknown[] = ["historyUnavailable", "archiveUnavailable"];

/**
 * Freezes the account in one transaction, which the ledger records, and then goes through history. Whatever interrupts
 * the second step, the invoicer finishes it.
 */
export async function eraseCustomer(runtime: Facilities, customer: string, waitMs = WAIT_MS): Promise<Erasure> {
  const { db, clock } = runtime;
  const behind = await awaitRecords(runtime, obstacles, waitMs);
  if (behind !== undefined) throw new MeterlineError("notRatedYet", `Nothing is erased yet. ${behind}`);
  if (!(await isKnown(db, customer))) throw noSuchCustomer(customer);
  // A level is usage in each cycle that it reaches.
  await openPeriodsOf(runtime, customer);
  const lastUs = await db.transaction((tx) => lastEventUs(tx, customer), { snapshot: true });

  const frozen = await db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer] }, async (journal, accounts) => {
      const account = accounts.get(customer) as Account;
      const reason =
        whyNotErasable(account, journal.nowUs) ??
        whyTooEarly(lastUs, journal.nowUs) ??
        (await findUnfinished(tx, customer, clock.nowUs()));
      if (reason !== undefined)
        throw new MeterlineError("erasureConflict", `${customer} cannot be erased yet. ${reason}`);
      const ends = erasablePeriods(account).flatMap(({ retired, endUs }) => (retired ? [] : endUs));
      const beforeUs = [...ends, lastUs + 1].reduce((most, us) => Math.max(most, us), account.erasedBeforeUs);
      const cycles = account.periods.filter(({ retired, closedUs }) => !retired && closedUs !== null).length;
      await freezeAccount(tx, journal, account, { erasedUs: journal.nowUs, beforeUs });
      return {
        erasedAt: formatInstant(journal.nowUs),
        erasedBefore: beforeUs > 0 ? formatInstant(beforeUs) : null,
        cycles,
      };
    }),
  );
  const finished = await finishErasures(runtime, { customer, waitMs }).catch((error) => {
    if (codeOf(error) === "archiveUnreadable")
      throw new MeterlineError(
        "archiveUnreadable",
        `The erasure has begun, and waits for the archive. ${messageOf(error)}`,
      );
    if (!OUTAGES.includes(codeOf(error))) throw error;
    return false;
  });
  return { customer, ...frozen, finished };
}

/** It thaws nothing: the end of what is archived stands for the events in it. With no event it is -1. */
async function lastEventUs(tx: Sql, customer: string): Promise<number> {
  const fromUs = (await archivedUntil(tx, customer)) ?? 0;
  const days = await historyIn(tx).events.times([customer], { fromUs }, "day");
  return days.reduce((most, { lastUs }) => Math.max(most, lastUs), fromUs - 1);
}

/** An event may be dated a day ahead, and what is used until then would never be billed. */
function whyTooEarly(lastUs: number, nowUs: number): string | undefined {
  return lastUs > nowUs ? `An event is dated ${formatInstant(lastUs)}. Wait until that time has passed` : undefined;
}

/** A customer whose every record was refused has no account. */
async function isKnown(db: Sql, customer: string): Promise<boolean> {
  const accounts = await builder(db).selectFrom("accounts").select("id").where("customer", "=", customer).execute();
  return accounts.length > 0 || (await historyIn(db).events.list({ customer }, { lane: 0, offset: -1 }, 1)).length > 0;
}

/** Work under way that needs the customer's events, or the groups of its facts. */
async function findUnfinished(tx: Sql, customer: string, nowUs: number): Promise<string | undefined> {
  if (tx.clickhouse === undefined && (await isCopying(tx)))
    return '"history migrate" has copied events to ClickHouse, and this process has no CLICKHOUSE_URL to erase them there';
  const replay = (await heldCustomers(tx)).find((held) => held.customer === customer);
  if (replay) return replay.reason;
  const [invoice] = await tx.query<{ id: string }>(
    `select id from awaited_invoices where customer = $1
     union all select p.id from sections s join periods p on p.book = 0 and p.id = s.host_id
     where s.customer = $1 and (p.closed_at is null or p.id in (select id from awaited_invoices)) limit 1`,
    [customer],
  );
  if (invoice) return `The invoice ${invoice.id} is not final yet`;
  const reservation = await builder(tx)
    .selectFrom("reservations")
    .select("id")
    .where("customer", "=", customer)
    .where((eb) =>
      eb.or([eb("unsent", "is not", null), eb("status", "=", "held").and("expires_at", ">", instant(nowUs))]),
    )
    .executeTakeFirst();
  return reservation && `The reservation ${reservation.id} may still become usage`;
}

import { sql } from "kysely";
import {
  type Balance,
  type BalanceRequest,
  type Books,
  balanceOf,
  grantLease,
  type Lease,
  type LeaseAnswer,
  type LeaseRequest,
  type LeaseReturn,
  movedLease,
  sharingWith,
} from "../../domain/enforcement/index.js";
import { decimal, formatDecimal, grouped } from "../../domain/values/index.js";
import { builder, instant, json } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { createAccounts } from "../accounts/index.js";
import type { Needs } from "../needs.js";
import { readCounts } from "./budget-rows.js";
import { readBooks } from "./policies.js";
import { recallLeases, recallRivals } from "./recalls.js";
import { readSharedMoney } from "./shared-money.js";

/**
 * Takes turns with the rater and with every other change to the customer's leases. It takes no lane's lock and leaves
 * the row's holder alone, and since it locks one account only, it cannot deadlock with a batch.
 */
export async function lockCustomer(
  { environment, clock }: Needs<"clock" | "environment">,
  tx: Sql,
  customer: string,
): Promise<void> {
  const lock = builder(tx).selectFrom("accounts").select("id").where("customer", "=", customer).forNoKeyUpdate();
  if (await lock.executeTakeFirst()) return;
  await createAccounts(tx, environment.key, [customer], clock.nowUs());
  await lock.execute();
}

export async function readLeasedBooks(
  runtime: Needs<"catalogs" | "clock" | "environment">,
  db: Sql,
  customer: string,
  timeUs: number,
): Promise<Books> {
  const books = await readOwnBooks(runtime, db, customer, timeUs);
  const payer = sharingWith(books, timeUs);
  if (payer === undefined) return books;
  const booksOf = (other: string): Promise<Books> => readOwnBooks(runtime, db, other, timeUs);
  return { ...books, shared: await readSharedMoney(runtime, db, { customer, payer, timeUs }, booksOf) };
}

async function readOwnBooks(
  runtime: Needs<"catalogs" | "clock" | "environment">,
  db: Sql,
  customer: string,
  timeUs: number,
): Promise<Books> {
  const rows = await builder(db)
    .selectFrom("leases")
    .select(["id", "owner", "meter", "group", "budgets", "units", "included", "rated", "returned", "open"])
    .select(["period_start as periodStartUs", "deadline as deadlineUs"])
    .select(sql<boolean>`answer @> '{"exact": true}'`.as("exact"))
    .select(sql<number | null>`extract(epoch from clock_timestamp() - recalled_at)::float8 * 1000`.as("recalledMs"))
    .where("customer", "=", customer)
    .where(sql<boolean>`not settled and not (lapses and deadline <= ${instant(runtime.clock.nowUs())})`)
    .execute();
  const leases = rows.map((row) => ({
    ...row,
    group: row.group === null ? undefined : JSON.parse(row.group),
    budgets: (row.budgets ?? undefined) as string[] | undefined,
    recalledMs: row.recalledMs ?? undefined,
    units: decimal(row.units),
    included: decimal(row.included),
    rated: decimal(row.rated),
  }));
  return readBooks(runtime, db, customer, timeUs, leases);
}

/** The books, with what these budgets have counted. */
export async function withCounts(db: Sql, books: Books, names: readonly string[], timeUs: number): Promise<Books> {
  const budgets = books.account.budgets?.all.filter(({ name }) => names.includes(name)) ?? [];
  return { ...books, counts: await readCounts(db, budgets, timeUs) };
}

function scopeColumns({ meter, group, budgets }: Lease): {
  meter: string;
  group: string | null;
  budgets: ReturnType<typeof json> | null;
} {
  return { meter, group: group ? JSON.stringify(group) : null, budgets: budgets ? json(budgets) : null };
}

export async function saveLease(
  { clock }: Needs<"clock">,
  tx: Sql,
  customer: string,
  lease: Lease,
  { sequence = 0, answer, lapses = false }: { sequence?: number; answer?: LeaseAnswer; lapses?: boolean },
): Promise<void> {
  const { id, owner } = lease;
  const renewed = {
    deadline: instant(lease.deadlineUs),
    touched_at: instant(clock.nowUs()),
    units: formatDecimal(lease.units),
    included: formatDecimal(lease.included),
    sequence,
    answer: json(answer ?? null),
  };
  await builder(tx)
    .insertInto("leases")
    .values({
      customer,
      id,
      owner,
      lapses,
      period_start: instant(lease.periodStartUs),
      ...scopeColumns(lease),
      ...renewed,
    })
    .onConflict((conflict) => conflict.columns(["customer", "id"]).doUpdateSet(renewed))
    .execute();
}

export function acquireLease(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  request: LeaseRequest,
): Promise<LeaseAnswer> {
  const { customer, id, sequence, timeUs } = request;
  return runtime.db.transaction(async (tx) => {
    await lockCustomer(runtime, tx, customer);
    const known = await builder(tx)
      .selectFrom("leases")
      .select(["sequence", "answer", "returned", "written_off", "lapses"])
      .where("customer", "=", customer)
      .where("id", "=", id)
      .forUpdate()
      .executeTakeFirst();
    if (known?.returned || known?.written_off || known?.lapses) return { status: "ended" };
    if (known && sequence <= known.sequence) return known.answer as LeaseAnswer;
    const books = await readLeasedBooks(runtime, tx, customer, timeUs);
    const { budgets = [] } = books.leases.find((lease) => lease.id === id) ?? request;
    const { answer, lease, recalled } = grantLease(await withCounts(tx, books, budgets, timeUs), request);
    if (lease) await saveLease(runtime, tx, customer, lease, { sequence, answer });
    await recallLeases(
      tx,
      customer,
      recalled.map(({ id }) => id),
    );
    if (answer.status === "granted" && answer.shortage?.recall === "pending") await recallRivals(tx, books);
    return answer;
  });
}

export async function returnLeases(
  runtime: Needs<"clock" | "db" | "environment">,
  returns: readonly LeaseReturn[],
): Promise<void> {
  for (const [customer, own] of grouped(returns, ({ customer }) => customer)) {
    await runtime.db.transaction(async (tx) => {
      await lockCustomer(runtime, tx, customer);
      for (const given of own) await markReturned(runtime, tx, given);
    });
  }
}

/** Under `lockCustomer`. What is used and not yet rated stays held. A repeat can only lower the total. */
export async function markReturned(
  { clock }: Needs<"clock">,
  tx: Sql,
  { customer, id, used, open = false, moved }: LeaseReturn,
): Promise<void> {
  const now = instant(clock.nowUs());
  const units = sql<string>`case when leases.returned then least(leases.units, ${used}::numeric) else ${used}::numeric end`;
  const lease = moved && movedLease(id, moved, decimal(used));
  const returned = {
    returned: true,
    lapses: false,
    open,
    recalled_at: null,
    touched_at: now,
    ...(lease && scopeColumns(lease)),
  };
  const time = lease ? instant(lease.periodStartUs) : now;
  await builder(tx)
    .insertInto("leases")
    .values({
      customer,
      id,
      period_start: time,
      deadline: time,
      ...(lease && { owner: lease.owner, units: used }),
      ...returned,
    })
    .onConflict((conflict) => conflict.columns(["customer", "id"]).doUpdateSet({ ...returned, units }))
    .execute();
}

export function readBalance(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  request: BalanceRequest,
): Promise<Balance | null> {
  return runtime.db.transaction(
    async (tx) => balanceOf(await readLeasedBooks(runtime, tx, request.customer, request.timeUs), request),
    { snapshot: true },
  );
}

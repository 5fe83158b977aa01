import type { UpdateObject } from "kysely";
import {
  type Bucket,
  compileRules,
  Denial,
  demandsOf,
  holdDemands,
  invalid,
  judgeBuckets,
  mergeProperties,
  noPlan,
  policyOf,
  type Quantity,
  RECALL_MS,
  readActuals,
  readBuckets,
  recallPauseMs,
  reservationLeaseId,
  usageJson,
  usageOf,
} from "../../domain/enforcement/index.js";
import { formatDecimal, formatInstant, type JsonObject, MeterlineError, textOf } from "../../domain/values/index.js";
import { builder, instant, json, type Row, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";
import { isBlocked } from "../payments/index.js";
import { lockCustomer, markReturned, readLeasedBooks, saveLease, withCounts } from "./leases.js";
import { readBooks } from "./policies.js";
import { recallLeases, recallRivals } from "./recalls.js";

export interface ReservationRequest {
  readonly id: string;
  readonly customer: string;
  readonly buckets: readonly Bucket[];
  readonly ttlMs: number;
  readonly properties: JsonObject | undefined;
}

export interface Held {
  readonly estimatedCost: string;
  readonly expiresAt: string;
}

type Reservation = Row<"reservations"> & {
  readonly status: "held" | "committed" | "released";
  readonly unsent: string[] | null;
  readonly document: {
    readonly buckets: readonly { readonly meter: string; readonly estimate: string }[];
    readonly properties?: JsonObject;
    readonly timeUs: number;
    readonly estimatedCost: string;
    /** Meter → the lease that is its hold. */
    readonly leases: Record<string, string>;
  };
};

/** Before a denial it waits for the leases that it has recalled, with no lock held. */
export async function reserve(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  request: ReservationRequest,
): Promise<Held | Denial> {
  for (let waitedMs = 0; ; waitedMs += recallPauseMs(waitedMs)) {
    const outcome = await tryToReserve(runtime, request, waitedMs <= RECALL_MS ? waitedMs : undefined);
    if (outcome !== "pending") return outcome;
    await runtime.clock.sleep(recallPauseMs(waitedMs));
  }
}

/** Each bucket is a lease of exactly its units, so the database holds everything and any process can commit it. */
function tryToReserve(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  request: ReservationRequest,
  waitedMs: number | undefined,
): Promise<Held | Denial | "pending"> {
  const { id, customer, ttlMs, properties } = request;
  const amounts = readBuckets(request.buckets);
  const buckets = amounts.map(({ meter, value }) => ({ meter, estimate: formatDecimal(value) }));
  const conflict = new MeterlineError("reservationConflict", `The id ${id} belongs to another reservation`);
  return runtime.db.transaction(async (tx) => {
    await lockCustomer(runtime, tx, customer);
    const timeUs = runtime.clock.nowUs();
    const known = await readRow(tx, id);
    if (known) {
      const { document, status, expires_at } = known;
      const asked = textOf([customer, buckets, properties ?? null]);
      if (asked !== textOf([known.customer, document.buckets, document.properties ?? null])) throw conflict;
      if (status === "released" || (status === "held" && expires_at <= timeUs)) {
        return new Denial("reservationEnded", "This reservation was released or has expired. Use a new id.");
      }
      return { estimatedCost: document.estimatedCost, expiresAt: formatInstant(expires_at) };
    }

    const books = await readLeasedBooks(runtime, tx, customer, timeUs);
    const policy = policyOf(books.journal, books.account, timeUs);
    if (policy.period === null) return noPlan(customer, amounts[0]?.meter);
    const work = { id, customer, timeUs, amounts, properties };
    const overdue = await isBlocked(tx, books.journal.catalogs, customer, timeUs);
    const demands = judgeBuckets({ rules: compileRules(policy), budgets: books.account.budgets, overdue }, work);
    if (demands instanceof Denial) return demands;
    const expiresUs = timeUs + ttlMs * 1000;
    const counted = await withCounts(
      tx,
      books,
      demands.flatMap(({ budgets = [] }) => budgets),
      timeUs,
    );
    const held = holdDemands(counted, policy.period, demands, { ...work, expiresUs, waitedMs });
    if (held instanceof Denial) return held;
    if ("recalled" in held) {
      await recallLeases(
        tx,
        customer,
        held.recalled.map((lease) => lease.id),
      );
      await recallRivals(tx, books);
      return "pending";
    }
    const { taken, cost } = held;

    const leases = Object.fromEntries(taken.map((lease) => [lease.meter, lease.id]));
    const document: Reservation["document"] = {
      buckets,
      properties,
      timeUs,
      estimatedCost: formatDecimal(cost),
      leases,
    };
    const inserted = await builder(tx)
      .insertInto("reservations")
      .values({ id, customer, status: "held", document: json(document), expires_at: instant(expiresUs) })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .execute();
    if (inserted.length === 0) throw conflict;
    for (const lease of taken) await saveLease(runtime, tx, customer, lease, { lapses: true });
    return { estimatedCost: document.estimatedCost, expiresAt: formatInstant(expiresUs) };
  });
}

/** The first commit stands. `events` are those that the log may not have yet. */
export function commitReservation(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  id: string,
  actuals: Readonly<Record<string, Quantity>>,
  added: unknown,
): Promise<{ events: readonly string[]; signals: string[] }> {
  return withReservation(runtime, id, async (tx, { customer, status, document, expires_at, unsent }) => {
    if (status === "committed") return { events: unsent ?? [], signals: [] };
    const { timeUs } = document;
    const estimates = readBuckets(document.buckets);
    const amounts = readActuals(estimates, actuals);
    const { journal, account } = await readBooks(runtime, tx, customer, timeUs, []);
    const rules = compileRules(policyOf(journal, account, timeUs));
    const properties = mergeProperties(document.properties, added);
    const usage = usageOf(rules, { id, customer, timeUs, amounts, properties }, "commit");
    if (usage instanceof Denial) throw invalid(usage.message);
    // What was used is held until it is rated, in the scope that the commit gives it.
    const used = status === "held" ? demandsOf(usage, account.budgets).filter(({ leased }) => leased) : [];
    const leases = Object.fromEntries(used.map(({ meter }) => [meter, reservationLeaseId(id, meter)]));
    const events = usageJson(usage, leases);
    if (events instanceof Denial) throw invalid(events.message);

    for (const { meter, group, budgets, units } of used) {
      const moved = { meter, group, budgets, timeUs };
      await markReturned(runtime, tx, { customer, id: leases[meter] as string, used: formatDecimal(units), moved });
    }
    for (const [meter, lease] of Object.entries(document.leases)) {
      if (!Object.hasOwn(leases, meter)) await markReturned(runtime, tx, { customer, id: lease, used: "0" });
    }
    await update(tx, id, { status: "committed", unsent: events.length === 0 ? null : json(events) });
    const signals = [];
    if (status === "released" || expires_at <= runtime.clock.nowUs()) signals.push("commitAfterHold");
    if (amounts.some(({ value }, index) => value > (estimates[index]?.value ?? 0n)))
      signals.push("commitAboveEstimate");
    return { events, signals };
  });
}

/** After a commit it does nothing. */
export function releaseReservation(
  runtime: Needs<"clock" | "db" | "environment">,
  id: string,
): Promise<"committed" | "released"> {
  return withReservation(runtime, id, async (tx, { customer, status, document }) => {
    if (status !== "held") return status;
    for (const lease of Object.values(document.leases))
      await markReturned(runtime, tx, { customer, id: lease, used: "0" });
    await update(tx, id, { status: "released" });
    return "released";
  });
}

export function listUnsent(db: Sql): Promise<{ id: string; events: string[] }[]> {
  return builder(db)
    .selectFrom("reservations")
    .select(["id", "unsent as events"])
    .where("unsent", "is not", null)
    .limit(100)
    .$narrowType<{ events: string[] }>()
    .execute();
}

export async function markSent(db: Sql, id: string): Promise<void> {
  await update(db, id, { unsent: null });
}

export async function forgetReservations(db: Sql, expiredByUs: number): Promise<void> {
  const expired = builder(db).deleteFrom("reservations").where("expires_at", "<", instant(expiredByUs));
  await expired.where("unsent", "is", null).execute();
}

function readRow(db: Sql, id: string): Promise<Reservation | undefined> {
  return builder(db)
    .selectFrom("reservations")
    .selectAll()
    .where("id", "=", id)
    .$castTo<Reservation>()
    .executeTakeFirst();
}

async function update(db: Sql, id: string, changes: UpdateObject<Tables, "reservations">): Promise<void> {
  await builder(db).updateTable("reservations").set(changes).where("id", "=", id).execute();
}

function withReservation<Result>(
  runtime: Needs<"clock" | "db" | "environment">,
  id: string,
  work: (tx: Sql, row: Reservation) => Promise<Result>,
): Promise<Result> {
  return runtime.db.transaction(async (tx) => {
    const seen = await readRow(tx, id);
    if (seen) await lockCustomer(runtime, tx, seen.customer);
    const row = seen && (await readRow(tx, id));
    if (!row) throw new MeterlineError("notFound", `There is no reservation ${id}`);
    return work(tx, row);
  });
}

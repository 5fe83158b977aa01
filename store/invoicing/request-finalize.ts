import { sql } from "kysely";
import { checkRequestable, type Requestable } from "../../domain/invoicing/index.js";
import { isUuid, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Facilities, Needs } from "../needs.js";
import type { WithPaymentStatus } from "../payments/index.js";
import { obstacles, readBarrier } from "./barrier.js";
import { closePeriods } from "./close-periods.js";
import { findDue } from "./due-periods.js";
import { completeOf, finalizeInvoices, findAwaited } from "./finalize-invoices.js";
import { getInvoice } from "./invoices.js";

const FINALIZE_WAIT_MS = 20_000;
const POLL_MS = 50;
const INVOICES_PER_TRANSACTION = 250;

interface Standing extends Requestable {
  readonly customer: string;
  readonly closed: boolean;
  readonly final: boolean;
}

/**
 * Asks for an invoice to be finalized without waiting out the grace time, and takes the invoicer's steps for it until
 * the wait is over. It returns the draft if the rater or the fact sink is still behind; the request then stands.
 */
export async function requestFinalize(
  runtime: Facilities,
  id: string,
  waitMs = FINALIZE_WAIT_MS,
): Promise<WithPaymentStatus> {
  const { db, clock } = runtime;
  const deadlineUs = clock.nowUs() + waitMs * 1000;
  let standing = await readStanding(db, id);
  if (standing === undefined) throw new MeterlineError("notFound", `There is no invoice ${id}`);
  const { customer } = standing;
  if (!standing.closed) await storeRequest(runtime, id, standing);
  const scope = { endedByUs: null, requestedIds: [id] };
  const barrier = standing.closed ? undefined : await readBarrier(runtime);

  while (!standing?.final) {
    if (!standing?.closed && barrier && (await obstacles(runtime, barrier)).length === 0) {
      const due = await findDue(db, scope, [], 1);
      if (due.length > 0) await closePeriods(runtime, scope, due);
    }
    await finalizeInvoices(runtime, completeOf(await findAwaited(db, { customer }, INVOICES_PER_TRANSACTION)));
    standing = await readStanding(db, id);
    if (standing === undefined || standing.final || clock.nowUs() >= deadlineUs) break;
    await clock.sleep(POLL_MS);
  }
  return getInvoice(runtime, id);
}

async function readStanding(db: Sql, id: string): Promise<Standing | undefined> {
  if (!isUuid(id)) return undefined;
  return builder(db)
    .selectFrom("periods as p")
    .select(["customer", "end_at as endUs", "retired", "carried_facts as carriedFacts", "owes"])
    .select(["start_at as startUs", "due_at_start as dueAtStart"])
    .select(sql<boolean>`closed_at is not null`.as("closed"))
    .select(sql<boolean>`exists (select from invoices i where i.id = p.id)`.as("final"))
    .where("book", "=", sql.lit(0))
    .where("id", "=", id)
    .where(sql<boolean>`invoiced and (payer is null or kind <> 'cycle')`)
    .executeTakeFirst();
}

async function storeRequest({ db, clock }: Needs<"clock" | "db">, id: string, standing: Standing): Promise<void> {
  const nowUs = clock.nowUs();
  checkRequestable(standing, nowUs);
  const request = { period_id: id, requested_at: instant(nowUs) };
  await builder(db)
    .insertInto("finalize_requests")
    .values(request)
    .onConflict((conflict) => conflict.column("period_id").doUpdateSet({ requested_at: request.requested_at }))
    .execute();
}

/** The requests that stand. One lapses when its period is closed, or a subscription change removes or lengthens it. */
export async function standingRequests(db: Sql): Promise<string[]> {
  const lapsed = builder(db)
    .deleteFrom("finalize_requests as r")
    .using("periods as p")
    .whereRef("p.id", "=", "r.period_id")
    .where("p.book", "=", sql.lit(0))
    .where(sql<boolean>`(closed_at is not null or requested_at < case when due_at_start then start_at else end_at end
      or (retired and carried_facts = 0 and not owes))`)
    .returning("period_id");
  const rows = await builder(db)
    .with("lapsed", () => lapsed)
    .selectFrom("finalize_requests")
    .select("period_id")
    .except((eb) => eb.selectFrom("lapsed").select("period_id"))
    .execute();
  return rows.map(({ period_id }) => period_id);
}

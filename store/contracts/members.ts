import { sql } from "kysely";
import type { Guest, Pot, Section } from "../../domain/contracts/index.js";
import { decimal } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";

export interface OpenMember extends Guest {
  readonly id: string;
  readonly customer: string;
  readonly startUs: number;
}

export interface ClosedMember extends Section {
  readonly id: string;
  readonly customer: string;
  readonly hostId: string;
  /** Without its `periodClosed` fact. */
  readonly factCount: number;
}

/** Of a row `m` of `periods`: it is a member's, and waits for an invoice of its payer. */
export const IS_OPEN_SECTION = `m.book = 0 and m.closed_at is null and m.payer is not null and m.kind = 'cycle'
  and m.invoiced and (not m.retired or m.carried_facts > 0 or m.owes)`;

/** By customer, then in order. */
export function openMembers(db: Sql, payer: string): Promise<OpenMember[]> {
  return builder(db)
    .selectFrom("periods as m")
    .select([
      "id",
      "customer",
      "currency",
      "start_at as startUs",
      "end_at as endUs",
      "closes_by_itself as closesByItself",
    ])
    .where("payer", "=", payer)
    .where(sql.raw<boolean>(IS_OPEN_SECTION))
    .orderBy("customer")
    .orderBy("end_at")
    .execute();
}

export async function closedMembers(db: Sql, hostIds: readonly string[]): Promise<ClosedMember[]> {
  if (hostIds.length === 0) return [];
  const rows = await builder(db)
    .selectFrom("sections")
    .select(["period_id as id", "customer", "host_id as hostId", "total", "corrections", "fact_count as factCount"])
    .select("corrected_pots as correctedPots")
    .$narrowType<{
      corrections: [string, string][];
      correctedPots: [string, (Omit<Pot, "amount"> & { amount: string })[]][];
    }>()
    .where("host_id", "=", anyOf(hostIds))
    .execute();
  return rows.map((row) => {
    const corrections = new Map(row.corrections.map(([id, amount]) => [id, decimal(amount)]));
    const correctedPots = new Map(
      row.correctedPots.map(([id, own]) => [id, own.map((pot) => ({ ...pot, amount: decimal(pot.amount) }))]),
    );
    return { ...row, total: decimal(row.total), corrections, correctedPots, pots: [] };
  });
}

/** Those who are, have been or will be in the trees of these payers. */
export async function membersOf(db: Sql, payers: readonly string[]): Promise<string[]> {
  const memberships = builder(db).selectFrom("subscriptions").select("customer").distinct();
  const rows = await memberships.where(sql<string>`negotiated->'member'->>'payer'`, "=", anyOf(payers)).execute();
  return rows.map(({ customer }) => customer);
}

export async function isPayer(db: Sql, customer: string): Promise<boolean> {
  const memberships = builder(db).selectFrom("subscriptions").select("id").limit(1);
  return (await memberships.where(sql<string>`negotiated->'member'->>'payer'`, "=", customer).execute()).length > 0;
}

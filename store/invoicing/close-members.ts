import { sql } from "kysely";
import type { Account } from "../../domain/accounts/index.js";
import { hostOf } from "../../domain/contracts/index.js";
import type { CloseScope } from "../../domain/invoicing/index.js";
import { grouped } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import { partitionFor } from "../../infra/log/partition-for.js";
import { loadAccounts } from "../accounts/index.js";
import { membersOf, openHosts, openMembers } from "../contracts/index.js";
import { begunOpenings, openPeriods } from "../cycles/index.js";
import { laneCount } from "../lanes/index.js";
import type { Facilities } from "../needs.js";
import type { InvoiceRef } from "./invoices.js";

const MEMBERS_PER_TRANSACTION = 250;

type Close = (runtime: Facilities, scope: CloseScope, refs: readonly InvoiceRef[]) => Promise<void>;

/**
 * Closes the periods of the members whose payers' periods these are, a batch at a time, so that no transaction locks a
 * whole tree. Each leaves its total in `sections`, which is all that the payer's close reads of it.
 */
export async function closeMembers(
  runtime: Facilities,
  scope: CloseScope,
  refs: readonly InvoiceRef[],
  close: Close,
): Promise<void> {
  const { db, clock } = runtime;
  const named = builder(db)
    .selectFrom("accounts")
    .select("customer")
    .where("customer", "=", anyOf(refs.map(({ customer }) => customer)));
  for (const { customer: payer } of await named.where(sql<boolean>`settles`).execute()) {
    const members = await membersOf(db, [payer]);
    if (members.length === 0) continue;
    const nowUs = clock.nowUs();
    for (
      let begun = await begunOpenings(db, members, nowUs);
      begun.length > 0;
      begun = await begunOpenings(db, members, nowUs)
    ) {
      await inBatches(runtime, begun, (batch) => openPeriods(runtime, batch));
    }
    await openHosts(runtime, payer);
    const account = (await loadAccounts(db, new Map([[payer, 0]]))).get(payer) as Account;
    const byHost = grouped(await openMembers(db, payer), (member) => hostOf(account, member)?.id);
    for (const { id } of refs.filter(({ customer }) => customer === payer)) {
      const host = { id, requested: scope.requestedIds.includes(id) };
      await inBatches(runtime, byHost.get(id) ?? [], (batch) => close(runtime, { ...scope, host }, batch));
    }
  }
}

/** Each has one home lane. Two lanes are worked on at once, so that this process and the database take turns. */
async function inBatches<Each extends { readonly customer: string }>(
  { db }: Facilities,
  items: readonly Each[],
  work: (batch: readonly Each[]) => Promise<void>,
): Promise<void> {
  const count = await laneCount(db);
  const lanes = [...grouped(items, ({ customer }) => partitionFor(customer, count)).values()];
  const drain = async (): Promise<void> => {
    for (let lane = lanes.shift(); lane; lane = lanes.shift()) {
      while (lane.length > 0) await work(lane.splice(0, MEMBERS_PER_TRANSACTION));
    }
  };
  for (const outcome of await Promise.allSettled([drain(), drain()]))
    if (outcome.status === "rejected") throw outcome.reason;
}

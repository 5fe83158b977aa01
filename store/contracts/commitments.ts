import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import type { Account } from "../../domain/accounts/index.js";
import {
  type Commitment,
  type CommitmentRequest,
  type CommitmentStanding,
  type CommitmentView,
  checkCommitment,
  commitmentOf,
  commitmentView,
  purchaseOf,
} from "../../domain/contracts/index.js";
import { formatInstant, invariant, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import { settlerOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { loadCommitments, saveCommitment } from "./commitment-rows.js";
import { addItem } from "./one-offs.js";

/** It creates the account if need be. Call it first in its transaction. */
export function addCommitment(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  customer: string,
  request: CommitmentRequest,
): Promise<void> {
  return changeAccounts(runtime, tx, { customers: [customer] }, async (journal, accounts) => {
    const account = accounts.get(customer) as Account;
    const others = await loadCommitments(tx, [customer]);
    const earlier = others.find(({ id }) => id === request.id);
    const commitment = commitmentOf(journal, account, { ...request, currency: request.currency ?? earlier?.currency });
    if (earlier) {
      if (isDeepStrictEqual(earlier, { ...commitment, createdUs: earlier.createdUs })) return;
      throw new MeterlineError("commitmentConflict", `The customer has a commitment ${request.id} with other terms`);
    }
    checkCommitment(journal, account, commitment, others);
    if (commitment.type === "postpaid") await checkStillOpen(tx, commitment);
    else await addItem(tx, journal, account, purchaseOf(journal, account, commitment));
    await saveCommitment(tx, commitment);
  });
}

/** A true-up would ask again for the usage of a cycle that had closed without it. */
async function checkStillOpen(tx: Sql, { customer, currency, startUs, endUs }: Commitment): Promise<void> {
  const { lastUs } = await builder(tx)
    .selectFrom("periods")
    .select(({ fn }) => fn.max<number | null>("end_at").as("lastUs"))
    .where(sql<boolean>`book = 0 and closed_at is not null and not retired and invoiced`)
    .where((eb) =>
      eb.or([
        eb("customer", "=", customer),
        eb(
          "id",
          "in",
          sql<string>`(
        select period_id from sections join periods host on host.book = 0 and host.id = host_id where host.customer = ${customer})`,
        ),
      ]),
    )
    .where("currency", "=", currency)
    .where("start_at", "<", instant(endUs))
    .where("end_at", ">", instant(startUs))
    .executeTakeFirstOrThrow();
  if (lastUs === null) return;
  const remedy = "start it there, with the amount that is still to be used";
  throw new MeterlineError(
    "commitmentConflict",
    `The term has cycles that are closed, up to ${formatInstant(lastUs)}: ${remedy}`,
  );
}

/** By start, with the usage of the drafts, and as of now. Use a snapshot. */
export async function commitmentStandings(
  runtime: Needs<"catalogs" | "clock">,
  tx: Sql,
  customer: string,
): Promise<CommitmentStanding[]> {
  return (await settlerOf(runtime, tx, customer))?.standings(runtime.clock.nowUs()) ?? [];
}

export async function listCommitments(
  runtime: Needs<"catalogs" | "clock" | "db">,
  customer: string,
): Promise<CommitmentView[]> {
  return (await readStandings(runtime, customer)).map((standing) => commitmentView(standing, runtime.clock.nowUs()));
}

/** It must exist. The others are still drawn down, since the term before it may roll over. */
export async function getCommitment(
  runtime: Needs<"catalogs" | "clock" | "db">,
  customer: string,
  id: string,
): Promise<CommitmentView> {
  const standing = (await readStandings(runtime, customer)).find(({ commitment }) => commitment.id === id);
  invariant(standing, `commitment ${id} exists`);
  return commitmentView(standing, runtime.clock.nowUs());
}

function readStandings(runtime: Needs<"catalogs" | "clock" | "db">, customer: string): Promise<CommitmentStanding[]> {
  return runtime.db.transaction((tx) => commitmentStandings(runtime, tx, customer), { snapshot: true });
}

import { randomUUID } from "node:crypto";
import type { Subscription } from "../domain/periods/subscription.js";
import { formatInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";

/** A change to a customer's subscriptions that affects usage which has already arrived. */
export interface SubscriptionReplay {
  readonly customer: string;
  readonly fromUs: number;
  /** The subscription as it is to be. It is stored at promotion. */
  readonly subscription: Subscription;
}

/** Returns the job's id. */
export async function queueSubscriptionReplay(tx: Sql, request: SubscriptionReplay, nowUs: number): Promise<string> {
  const id = randomUUID();
  await tx.query("insert into replay_jobs (id, request, created_at) values ($1, $2::text::json, $3)", [
    id,
    JSON.stringify(request),
    formatInstant(nowUs),
  ]);
  return id;
}

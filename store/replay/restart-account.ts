import { sql } from "kysely";
import { builder } from "../../infra/db/builder.js";
import type { Database } from "../../infra/db/database.js";
import { ACTIVE, updateJob } from "./jobs.js";
import { discardShadows, setStage } from "./shadows.js";

/** Deletes what jobs have built of an account and not promoted, after the step that each has in hand. They begin it again. */
export async function restartAccount(db: Database, customer: string): Promise<void> {
  const unpromoted = sql<boolean>`exists (
    select from replay_accounts where book = j.revision and customer = ${customer} and stage <> 'promoted')`;
  const jobs = builder(db).selectFrom("replay_jobs as j").select(["id", "revision as book"]);
  for (const { id, book } of await jobs.where((eb) => eb.or([ACTIVE, unpromoted])).execute()) {
    await db.transaction(async (tx) => {
      await updateJob(tx, id, { step: sql`step + 1` });
      const holding = builder(tx).selectFrom("replay_jobs as j").select("id").where("id", "=", id).where(unpromoted);
      if ((await holding.execute()).length === 0) return;
      await discardShadows(tx, book, [customer]);
      await setStage(tx, book, [customer], "stale");
    });
  }
}

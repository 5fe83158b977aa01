import type { Checkpoint, FactPage } from "../../domain/facts/index.js";
import { invariant, MeterlineError } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Database, Sql } from "../../infra/db/database.js";
import { readOutbox } from "../lanes/index.js";
import { archivedUntil, refuseArchived } from "./archived.js";
import { historyIn } from "./back-end.js";

export interface FactQuery {
  readonly lane: number;
  readonly after: number;
  readonly limit: number;
}

/** A lane's facts after a sequence, with no gap: the stored ones, then those that are only in the outbox. */
export function readFacts(db: Database, { lane, after, limit }: FactQuery): Promise<FactPage> {
  return db.transaction(
    async (tx) => {
      const [head] = await tx.query<{ epoch: number; last: number; stored: number }>(
        `select epoch, last_sequence as last, coalesce(c.position, 0) as stored
         from environment cross join lanes l left join cursors c on c.name = 'stored' and c.lane = l.lane
         where l.lane = $1`,
        [lane],
      );
      if (head === undefined) throw new MeterlineError("notFound", `There is no lane ${lane}`);
      const end = Math.min(after + limit, head.last);
      const data = await historyIn(tx).facts.ofLane(lane, after, Math.min(end, head.stored));
      const unstored = Math.max(after, head.stored);
      if (unstored < end) data.push(...(await readOutbox(tx, lane, unstored, limit + 1)).slice(0, end - unstored));
      const whole = data.every(({ sequence }, index) => sequence === after + index + 1);
      const isSound = whole && (data.length > 0 || after >= end);
      if (!isSound && (await archivedUntil(tx)) !== undefined)
        refuseArchived(
          `The facts of lane ${lane} after ${after}`,
          `Read them there, or run "meterline history thaw" first`,
        );
      invariant(isSound, `lane ${lane} has its facts after ${after}: run reconcile`);
      const reached = after + data.length;
      return { data, next: reached < head.last ? String(reached) : null, epoch: head.epoch };
    },
    { snapshot: true },
  );
}

export function readCheckpoint(db: Database): Promise<Omit<Checkpoint, "topic">> {
  return db.transaction(
    async (tx) => {
      return {
        ...(await readOrigin(tx)),
        lanes: await tx.query("select lane, last_sequence as sequence from lanes order by lane"),
        restores: await tx.query(`select epoch, lane, after_sequence as "afterSequence" from epochs order by 1, 2`),
      };
    },
    { snapshot: true },
  );
}

/** What the facts that are issued now say of where they come from. */
export async function readOrigin(sql: Sql): Promise<Pick<Checkpoint, "environmentId" | "epoch">> {
  const own = await builder(sql).selectFrom("environment").select(["id as environmentId", "epoch"]).executeTakeFirst();
  invariant(own, "the environment has been prepared");
  return own;
}

import { sql, type UpdateObject } from "kysely";
import { LATEST_US, MeterlineError, SECOND_US } from "../../domain/values/index.js";
import { builder, instant, type Tables } from "../../infra/db/builder.js";
import type { Needs } from "../needs.js";
import { readHalt } from "../recovery/index.js";
import type { Push } from "./push-rows.js";

/** Longer than a call to Stripe may take. After a crash, the push waits for this long. */
const CLAIM_US = 20 * SECOND_US;
/** The next attempt of a push that is being worked on, so that its end can tell whether it was woken meanwhile. */
const UNDER_WAY = instant(LATEST_US);

/** One worker's hold on a push. It is renewed before each call to Stripe, so a worker that has lost it makes no more. */
export class PushClaim {
  #untilUs: number;

  private constructor(
    private readonly runtime: Needs<"clock" | "db">,
    readonly push: Push,
  ) {
    this.#untilUs = push.claimed_until as number;
  }

  /**
   * Top-ups come first, since a customer may be waiting. A customer's invoices go in order, and each only once it is
   * final. Nothing is claimed while the database may be older than what Stripe has been told.
   */
  static async take(runtime: Needs<"clock" | "db">): Promise<PushClaim | undefined> {
    const { db, clock } = runtime;
    if ((await readHalt(db)).halt) return undefined;
    const now = instant(clock.nowUs());
    const next = sql<string>`(
      select id from stripe_pushes p
      where status in ('pending', 'refused', 'open')
        and (next_attempt_at <= ${now} or next_attempt_at = ${UNDER_WAY})
        and (claimed_until is null or claimed_until <= ${now})
        and (kind = 'topUp' or exists (select from invoices i where i.id = p.id) and not exists (
          select from stripe_pushes e
          where e.customer = p.customer and e.position < p.position and e.status = 'pending' and e.kind <> 'topUp'))
      order by kind <> 'topUp', status <> 'pending', position
      limit 1 for update skip locked)`;
    const push = await builder(db)
      .updateTable("stripe_pushes")
      .set({
        claimed_until: instant(clock.nowUs() + CLAIM_US),
        next_attempt_at: UNDER_WAY,
        attempts: sql`attempts + 1`,
      })
      .where("id", "=", next)
      .returningAll()
      .$castTo<Push>()
      .executeTakeFirst();
    return push && new PushClaim(runtime, push);
  }

  /** Stores what has been learned, and throws if another worker has taken the push over. */
  async renew(learned: Partial<Pick<Push, "stripe_id" | "stripe_customer" | "held">> = {}): Promise<void> {
    const untilUs = this.runtime.clock.nowUs() + CLAIM_US;
    if (!(await this.#update({ ...learned, claimed_until: instant(untilUs) }))) {
      throw new MeterlineError("conflict", "Another invoicer has taken this push over");
    }
    this.#untilUs = untilUs;
    Object.assign(this.push, learned);
  }

  /** `newKeys` gives the next attempt other idempotency keys, where Stripe would only repeat its failure. */
  async release(nextUs: number, { error, newKeys = false }: { error?: string; newKeys?: boolean } = {}): Promise<void> {
    await this.#update({
      claimed_until: null,
      next_attempt_at: sql`least(next_attempt_at, ${instant(nextUs)})`,
      key_round: this.push.key_round + Number(newKeys),
      ...(error !== undefined && { error }),
    });
  }

  async #update(changes: UpdateObject<Tables, "stripe_pushes">): Promise<boolean> {
    const own = builder(this.runtime.db).updateTable("stripe_pushes").set(changes).where("id", "=", this.push.id);
    return (await own.where("claimed_until", "=", instant(this.#untilUs)).returning("id").execute()).length > 0;
  }
}

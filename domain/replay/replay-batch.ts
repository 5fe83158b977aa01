import { type Journal, periodAt } from "../accounts/index.js";
import { identityKey, type UsageEvent, unrated, type Verdict } from "../events/index.js";
import type { LevelBook } from "../gauges/index.js";
import { type Arrival, blame, type Claims, type IdentityClaim, rateBatch } from "../pipeline/index.js";
import { type Pricing, pinningJournal, type Shadow } from "./shadow.js";

export interface ValidArrival extends Arrival {
  readonly event: UsageEvent;
}

/** A record's verdict in the live books. */
export type Standing = Pick<Verdict, "status" | "code">;

export interface ReplayedRecord extends ValidArrival {
  readonly was: Standing;
}

export interface VerdictChange {
  readonly record: ReplayedRecord;
  readonly verdict: Verdict;
}

/** A claim by a record that does not hold its identity in the live books. */
export interface Contention extends IdentityClaim {
  readonly customer: string;
  /** Older than the dedup window: the stored key is its own, and says nothing of the records before it. */
  readonly tooOld: boolean;
}

export interface ReplayBatch {
  readonly records: readonly ReplayedRecord[];
  readonly shadows: ReadonlyMap<string, Shadow>;
  readonly pricing: Pricing;
  /** The records that the job voids, and why. */
  readonly voids: { selects(record: ValidArrival): boolean; readonly reason: string | undefined };
  /** As `Claims.identities`, against the live books and the job's earlier batches. */
  contend(claims: readonly Contention[]): Promise<ReadonlyMap<string, number>>;
  readonly uniques: Claims["uniques"];
  readonly levels: LevelBook;
}

/** Whether a verdict is one that no replay changes. */
export function isBeyondReplay(status: string, code: string | null | undefined): boolean {
  return status === "duplicate" || code === "conflict" || code === "voided" || code === "fatal";
}

/** Rates records again, into their shadows. Returns the verdicts that differ from the live ones. */
export async function replayBatch(journal: Journal, batch: ReplayBatch): Promise<VerdictChange[]> {
  const { shadows, voids, levels } = batch;
  const changes: VerdictChange[] = [];
  const holders: ReplayedRecord[] = [];
  const contenders: ReplayedRecord[] = [];
  const pinning = new Map([...shadows].map(([customer, shadow]) => [customer, pinningJournal(batch.pricing, shadow)]));
  const accounts = new Map([...shadows].map(([customer, shadow]) => [customer, shadow.account]));
  for (const record of batch.records) {
    const { event, was } = record;
    const { account } = shadows.get(event.customer) as Shadow;
    if (isBeyondReplay(was.status, was.code) || event.timeUs < account.erasedBeforeUs) continue;
    if (voids.selects(record)) {
      changes.push({ record, verdict: unrated("voided", voids.reason || "The event was voided") });
      continue;
    }
    blame(event.customer, () => periodAt(pinning.get(event.customer) as Journal, account, event.timeUs));
    (was.status === "rejected" || was.code === "outsideDedupWindow" ? contenders : holders).push(record);
  }

  async function rate(records: readonly ReplayedRecord[], identities?: Claims["identities"]): Promise<void> {
    if (records.length === 0) return;
    const claims = { identities: identities ?? (async () => new Map()), uniques: batch.uniques };
    const verdicts = await rateBatch(journal, { arrivals: records, accounts, claims, levels, claimed: !identities });
    for (const [index, verdict] of verdicts.entries()) {
      const record = records[index] as ReplayedRecord;
      if (verdict.status !== record.was.status || verdict.code !== record.was.code) changes.push({ record, verdict });
    }
  }
  await rate(holders);
  await rate(contenders, (claims) => {
    const byKey = new Map<string, Pick<Contention, "customer" | "tooOld">>();
    for (const { event, was } of contenders) {
      const key = identityKey(event);
      const tooOld = was.code === "outsideDedupWindow" || (byKey.get(key)?.tooOld ?? false);
      byKey.set(key, { customer: event.customer, tooOld });
    }
    return batch.contend(
      claims.map(({ key, checksum, seenUs }) => ({ key, checksum, seenUs, ...byKey.get(key) }) as Contention),
    );
  });
  return changes;
}

import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import type { UsageEvent } from "../events/event.js";
import { contentChecksum, identityKey } from "../events/identity.js";
import { RATED, Rejection, unrated, type Verdict } from "../events/verdict.js";
import type { FactCause } from "../facts/fact-draft.js";
import { applyTerms } from "../invoicing/apply-terms.js";
import { windowAt } from "../metering/aggregate.js";
import { ONE } from "../values/decimal.js";
import { digest } from "../values/derived-id.js";
import { invariant, messageOf } from "../values/error.js";
import type { Claims, IdentityClaim, UniqueClaim } from "./claims.js";
import { deduplicate } from "./deduplicate.js";
import { rateEvent } from "./rate-event.js";
import { lineFor, resolve, type Target } from "./resolve.js";

/** A record of the usage topic after step 1, `parseEvent`. */
export interface Arrival {
  readonly lane: number;
  readonly offset: number;
  readonly arrivedUs: number;
  readonly event: UsageEvent | Rejection;
}

export interface Batch {
  readonly arrivals: readonly Arrival[];
  /** By customer: the account of every valid event, loaded from its earliest. */
  readonly accounts: ReadonlyMap<string, Account>;
  readonly claims: Claims;
  readonly dedupWindowUs?: number;
}

/** The rules threw on one account. The journal is spoilt; the batch can be run again with that account set aside. */
export class AccountFault extends Error {
  constructor(
    readonly customer: string,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

interface Candidate extends IdentityClaim, FactCause {
  readonly index: number;
  readonly arrivedUs: number;
  readonly resolved: readonly Target[] | Verdict;
}

const TOO_OLD = unrated("outsideDedupWindow", "The event is older than the dedup window, so it may be a repeat");

/** The pipeline, for live traffic, files and replays alike. Changes the accounts, and returns each record's verdict. */
export async function rateBatch(journal: Journal, batch: Batch): Promise<Verdict[]> {
  const verdicts = batch.arrivals.map(({ event }): Verdict => (event instanceof Rejection ? event : RATED));
  const valid: Candidate[] = [];
  for (const [index, { event, lane, offset, arrivedUs }] of batch.arrivals.entries()) {
    if (event instanceof Rejection) continue;
    const account = batch.accounts.get(event.customer);
    invariant(account, "every valid event's account is loaded");
    let resolved = blame(event.customer, () => resolve(journal, account, event));
    if (resolved instanceof Rejection) {
      verdicts[index] = resolved;
      continue;
    }
    if (event.timeUs < arrivedUs - (batch.dedupWindowUs ?? Infinity)) resolved = TOO_OLD;
    const [key, checksum, seenUs] = [identityKey(event), contentChecksum(event), Math.max(event.timeUs, arrivedUs)];
    valid.push({ event, key, lane, offset, checksum, seenUs, index, arrivedUs, resolved });
  }

  const repeats = await deduplicate(valid, batch.claims);
  const work: { candidate: Candidate; target: Target; unique: UniqueClaim | undefined }[] = [];
  const uniques = new Map<string, UniqueClaim>();
  for (const candidate of valid) {
    const resolved = repeats.get(candidate) ?? candidate.resolved;
    if ("status" in resolved) {
      verdicts[candidate.index] = resolved;
      continue;
    }
    for (const target of resolved) {
      const unique = uniqueClaim(target, candidate.event.timeUs);
      if (unique) uniques.set(unique.key, unique);
      work.push({ candidate, target, unique });
    }
  }

  const unseen = uniques.size === 0 ? new Set<string>() : await batch.claims.uniques([...uniques.values()]);
  for (const { candidate, target, unique } of work) {
    let { value } = target.reading;
    if (target.reading.meter.spec.unique !== undefined) value = unique && unseen.delete(unique.key) ? ONE : 0n;
    blame(candidate.event.customer, () => rateEvent(journal, candidate, candidate.arrivedUs, target, value));
  }
  for (const period of journal.changedAfterClose) blame(period.account.customer, () => applyTerms(journal, period));
  return verdicts;
}

function uniqueClaim(target: Target, timeUs: number): UniqueClaim | undefined {
  const { period, reading } = target;
  if (reading.unique === null) return undefined;
  const lineId = lineFor(target).id;
  const key = digest(lineId, period.revision, windowAt(period, reading.meter, timeUs), reading.unique);
  return { key, lineId, revision: period.revision };
}

function blame<Result>(customer: string, rule: () => Result): Result {
  try {
    return rule();
  } catch (error) {
    throw new AccountFault(customer, error);
  }
}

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
  /** For a replay: each of these records won its identity when it was first rated. */
  readonly claimed?: boolean;
  /** Called after each event that gave facts, so that the caller can take them out of the journal as they come. */
  readonly onFacts?: () => void;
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
  for (const [customer, indexes] of byCustomer(batch.arrivals)) {
    const account = batch.accounts.get(customer);
    invariant(account, "every valid event's account is loaded");
    blame(customer, () => {
      for (const index of indexes) {
        const candidate = candidateOf(journal, account, batch, index);
        if (candidate instanceof Rejection) verdicts[index] = candidate;
        else valid.push(candidate);
      }
    });
  }

  const repeats = await deduplicate(batch.claimed ? [] : valid, batch.claims);
  const billable: Candidate[] = [];
  const uniques = new Map<Target, UniqueClaim>();
  for (const candidate of valid) {
    const resolved = repeats.get(candidate) ?? candidate.resolved;
    if ("status" in resolved) {
      verdicts[candidate.index] = resolved;
      continue;
    }
    billable.push(candidate);
    for (const target of resolved) {
      if (target.reading.unique !== null) uniques.set(target, uniqueClaim(target, candidate.event.timeUs));
    }
  }

  const distinct = new Map([...uniques.values()].map((claim) => [claim.key, claim]));
  const unseen = distinct.size === 0 ? new Set<string>() : await batch.claims.uniques([...distinct.values()]);
  for (const candidate of billable) {
    blame(candidate.event.customer, () => {
      for (const target of candidate.resolved as readonly Target[]) {
        let { value } = target.reading;
        if (target.reading.meter.spec.unique !== undefined)
          value = unseen.delete(uniques.get(target)?.key ?? "") ? ONE : 0n;
        rateEvent(journal, candidate, candidate.arrivedUs, target, value);
      }
    });
    batch.onFacts?.();
  }
  for (const period of journal.changedAfterClose) blame(period.account.customer, () => applyTerms(journal, period));
  return verdicts;
}

/**
 * The indexes of each customer's events, in order. Only that order counts, and facts that come a customer at a time
 * are cheaper to make, to compress and to index.
 */
function byCustomer(arrivals: readonly Arrival[]): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  arrivals.forEach(({ event }, index) => {
    if (event instanceof Rejection) return;
    const group = groups.get(event.customer);
    if (group) group.push(index);
    else groups.set(event.customer, [index]);
  });
  return groups;
}

function candidateOf(journal: Journal, account: Account, batch: Batch, index: number): Candidate | Rejection {
  const { event, lane, offset, arrivedUs } = batch.arrivals[index] as Arrival & { event: UsageEvent };
  const resolved = resolve(journal, account, event);
  if (resolved instanceof Rejection) return resolved;
  return {
    event,
    key: identityKey(event),
    lane,
    offset,
    checksum: contentChecksum(event),
    seenUs: Math.max(event.timeUs, arrivedUs),
    index,
    arrivedUs,
    resolved: event.timeUs < arrivedUs - (batch.dedupWindowUs ?? Infinity) ? TOO_OLD : resolved,
  };
}

function uniqueClaim(target: Target, timeUs: number): UniqueClaim {
  const { period, reading } = target;
  const lineId = lineFor(target).id;
  const key = digest(lineId, period.revision, windowAt(period, reading.meter, timeUs), reading.unique as string);
  return { key, lineId, revision: period.revision };
}

export function blame<Result>(customer: string, rule: () => Result): Result {
  try {
    return rule();
  } catch (error) {
    throw new AccountFault(customer, error);
  }
}

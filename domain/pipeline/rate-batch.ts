import { type Account, type FactCause, type Journal, termsOf } from "../accounts/index.js";
import { gaugesIn, type Level, levelsOf } from "../billing/index.js";
import {
  contentChecksum,
  identityKey,
  RATED,
  Rejection,
  type UsageEvent,
  unrated,
  type Verdict,
} from "../events/index.js";
import { followLevels, type LevelBook, LevelChanges } from "../gauges/index.js";
import { rebill } from "../invoicing/index.js";
import { alertWatchOf } from "../notifications/index.js";
import { invariant, messageOf } from "../values/index.js";
import type { Claims, IdentityClaim } from "./claims.js";
import { deduplicate } from "./deduplicate.js";
import { rateEvent } from "./rate-event.js";
import { admit, type Resolved, resolve } from "./resolve.js";
import { UniqueValues } from "./unique-values.js";

/** A record of the usage topic after step 1, `parseEvent`. */
export interface Arrival {
  readonly lane: number;
  readonly offset: number;
  readonly arrivedUs: number;
  readonly event: UsageEvent | Rejection;
  /** The event's `identityKey`, where that is known already. */
  readonly key?: string | undefined;
}

export interface Batch {
  readonly arrivals: readonly Arrival[];
  /** By customer: the account of every valid event, loaded from its earliest. */
  readonly accounts: ReadonlyMap<string, Account>;
  readonly claims: Claims;
  readonly levels: LevelBook;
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
  readonly resolved: Resolved | Verdict;
}

const TOO_OLD = unrated("outsideDedupWindow", "The event is older than the dedup window, so it may be a repeat");

/** The pipeline, for live traffic, files and replays alike. Changes the accounts, and returns each record's verdict. */
export async function rateBatch(journal: Journal, batch: Batch): Promise<Verdict[]> {
  const verdicts = await rateSlice(journal, batch);
  await finishBatch(journal, batch.levels);
  return verdicts;
}

/** For a part of a batch. The parts keep each customer's order, and `finishBatch` follows the last. */
export async function rateSlice(journal: Journal, batch: Batch): Promise<Verdict[]> {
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
  const uniques = new UniqueValues();
  const gauges = gaugesIn(journal.catalogs.versions);
  const setting = new Map<Candidate, Level[]>();
  for (const candidate of valid) {
    const { index, event, resolved } = candidate;
    const verdict = repeats.get(candidate) ?? ("status" in resolved ? resolved : admit(journal, resolved));
    if (!repeats.has(candidate)) countOnLimits(journal, candidate);
    if (gauges.has(event.type) && setsLevels(verdict)) setting.set(candidate, levelsOf(gauges, event));
    if (verdict !== RATED) {
      verdicts[index] = verdict;
      continue;
    }
    billable.push(candidate);
    uniques.note(resolved as Resolved, event.timeUs);
  }

  await uniques.claim(batch.claims);
  const levels = gauges.size === 0 ? undefined : await beginLevels(journal, batch, setting, billable);
  const alerts = alertWatchOf(journal);
  for (const candidate of billable) {
    blame(candidate.event.customer, () => {
      const { period, targets } = candidate.resolved as Resolved;
      const first = journal.facts.length;
      alerts?.before(period);
      const own = levels && setting.get(candidate);
      if (own) levels.set(period.account, own, { cause: candidate, period, targets });
      for (const target of targets) rateEvent(journal, candidate, period, target, uniques);
      alerts?.after(period, journal.facts, first);
      const { budgets } = period.account;
      if (budgets === undefined || journal.rebuild !== undefined) return;
      const terms = termsOf(journal.catalogs, period);
      const { meters } = terms.at(candidate.event.timeUs).metering;
      const facts = journal.facts.slice(first).filter(({ scope }) => meters.get(scope.meter ?? "")?.sharing !== "held");
      journal.budgetUsage.addCost(budgets, terms, candidate.event, facts);
    });
    batch.onFacts?.();
  }
  await levels?.finish();
  return verdicts;
}

export async function finishBatch(journal: Journal, levels: LevelBook): Promise<void> {
  for (const period of journal.changedAfterClose) blame(period.account.customer, () => rebill(journal, period));
  await followLevels(journal, levels);
}

/** A level holds whether or not a charge takes its event, since a later plan may bill it. */
function setsLevels({ status, code }: Verdict): boolean {
  return (
    status === "rated" || (status === "unrated" && code !== TOO_OLD.code && code !== "setAside" && code !== "erased")
  );
}

/** Sets the levels of the events that no charge takes. */
async function beginLevels(
  journal: Journal,
  { accounts, levels: book }: Batch,
  setting: ReadonlyMap<Candidate, Level[]>,
  billable: readonly Candidate[],
): Promise<LevelChanges> {
  const periods = new Set(billable.map(({ resolved }) => (resolved as Resolved).period));
  const levels = await LevelChanges.begin(journal, book, [...setting.values()].flat(), periods);
  const rated = new Set(billable);
  for (const [candidate, own] of setting) {
    const { customer } = candidate.event;
    if (!rated.has(candidate)) blame(customer, () => levels.set(accounts.get(customer) as Account, own, undefined));
  }
  return levels;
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
  const { event, lane, offset, arrivedUs, key } = batch.arrivals[index] as Arrival & { event: UsageEvent };
  const resolved = resolve(journal, account, event);
  if (resolved instanceof Rejection) return resolved;
  return {
    event,
    key: key ?? identityKey(event),
    lane,
    offset,
    checksum: batch.claimed ? 0 : contentChecksum(event),
    seenUs: Math.max(event.timeUs, arrivedUs),
    index,
    arrivedUs,
    resolved: event.timeUs < arrivedUs - (batch.dedupWindowUs ?? Infinity) ? TOO_OLD : resolved,
  };
}

/** Units that no charge prices leave their lease too, and count toward budgets. */
function countOnLimits(journal: Journal, { event, resolved }: Candidate): void {
  if (journal.rebuild !== undefined || "status" in resolved) return;
  const { budgets } = resolved.period.account;
  if (event.leases === undefined && budgets === undefined) return;
  const terms = termsOf(journal.catalogs, resolved.period);
  journal.leaseUsage.add(event, terms.at(event.timeUs).metering.metersByEvent.get(event.type));
  if (budgets) journal.budgetUsage.addUnits(budgets, terms, event);
}

export function blame<Result>(customer: string, rule: () => Result): Result {
  try {
    return rule();
  } catch (error) {
    throw new AccountFault(customer, error);
  }
}

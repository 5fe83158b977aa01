import { Journal } from "../../domain/accounts/index.js";
import { type AccountFault, type Arrival, rateBatch } from "../../domain/pipeline/index.js";
import { DAY_US, MeterlineError } from "../../domain/values/index.js";
import type { Mark } from "../../infra/log/log.js";
import { accountsOf, createAccounts, lockAccounts, markSetAside, saveState } from "../../store/accounts/index.js";
import { needsOf } from "../../store/events/index.js";
import { storedLevels } from "../../store/gauges/index.js";
import { advanceLane, type FactBatch, lockLane, nextFacts, writeFacts } from "../../store/lanes/index.js";
import type { Needs } from "../../store/needs.js";
import { type Judged, saveVerdicts, storedClaims, WrongGuess } from "../../store/pipeline/index.js";
import { type BatchOrigin, checkOrigin, findFaultyAccount } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import { AccountCache } from "./account-cache.js";

export interface LaneBatch {
  readonly lane: number;
  readonly arrivals: readonly Arrival[];
  readonly nextOffset: number;
  readonly mark?: Mark;
  readonly origin: BatchOrigin;
  /** With more, nothing is stored, and the error's code is `tooManyFacts`. */
  readonly maxFacts?: number;
}

/** Rates a batch. An account that makes it fail is set aside, so that it does not stop the others on its lane. */
export async function commitBatch(
  runtime: Runtime,
  cache: AccountCache,
  batch: LaneBatch,
): Promise<FactBatch | undefined> {
  const blamed = new Set<string>();
  for (;;) {
    try {
      return await rateInTransaction(runtime, cache, batch);
    } catch (error) {
      if (error instanceof WrongGuess) continue;
      const fault = await findFaultyAccount(runtime.db, batch.arrivals, error, (db, arrivals) =>
        rateInTransaction({ ...runtime, db }, new AccountCache(), { ...batch, arrivals, maxFacts: undefined }),
      );
      if (fault === undefined || blamed.has(fault.customer)) throw error;
      blamed.add(fault.customer);
      await setAside(runtime, fault);
    }
  }
}

/** The one commit point: the offset, the state, the verdicts and the facts are stored together or not at all. */
async function rateInTransaction(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  cache: AccountCache,
  batch: LaneBatch,
): Promise<FactBatch | undefined> {
  const { dedupWindowDays } = runtime.config;
  const { maxFacts = Infinity } = batch;
  const startedUs = runtime.clock.nowUs();
  const committed = await runtime.db.transaction(async (tx) => {
    const lane = await lockLane(tx, batch.lane);
    checkOrigin(batch.origin, lane, lane.nextOffset);
    if (batch.nextOffset <= lane.nextOffset) return undefined;
    const arrivals = batch.arrivals.filter(({ offset }) => offset >= lane.nextOffset);
    const catalogs = await runtime.catalogs.load(tx);
    cache.follow(catalogs);
    const held = await lockAccounts(runtime, tx, needsOf(arrivals), cache);

    const journal = new Journal(catalogs, runtime.clock.nowUs());
    const facts = nextFacts(runtime, lane);
    const verdicts = await rateBatch(journal, {
      arrivals,
      accounts: accountsOf(held),
      claims: storedClaims(tx, cache.recentKeys),
      levels: storedLevels(tx),
      onFacts() {
        facts.takeFrom(journal);
        if (facts.customers.length > maxFacts) throw new MeterlineError("tooManyFacts", "The batch must be split");
      },
      dedupWindowUs: dedupWindowDays && dedupWindowDays * DAY_US,
    });

    const notRated: Judged[] = [];
    for (const [index, verdict] of verdicts.entries()) {
      if (verdict.status !== "rated") notRated.push({ arrival: arrivals[index] as Arrival, verdict });
    }
    await saveState(tx, journal);
    await saveVerdicts(tx, 0, notRated);
    const row = await writeFacts(runtime, tx, lane, journal, facts);
    await advanceLane(tx, lane.lane, {
      nextOffset: batch.nextOffset,
      mark: batch.mark,
      lastArrivalUs: arrivals.at(-1)?.arrivedUs ?? null,
      verdicts,
      elapsedUs: runtime.clock.nowUs() - startedUs,
    });
    return { held, catalogs, row };
  });
  if (committed) cache.keep(committed.held, committed.catalogs);
  return committed?.row;
}

async function setAside(
  { db, logger, environment, clock }: Needs<"clock" | "db" | "environment" | "logger">,
  fault: AccountFault,
): Promise<void> {
  const { customer, message } = fault;
  logger.error(
    { err: fault.cause, customer },
    "An account cannot be rated. Its events stay unrated until it is replayed",
  );
  await db.transaction(async (tx) => {
    await createAccounts(tx, environment.key, [customer], clock.nowUs());
    await markSetAside(tx, customer, JSON.stringify(message));
  });
}

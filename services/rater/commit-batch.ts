import { Journal } from "../../domain/accounts/index.js";
import { type AccountFault, ArrivalColumns } from "../../domain/pipeline/index.js";
import { DAY_US, MeterlineError } from "../../domain/values/index.js";
import type { PackedFacts } from "../../infra/codecs/packed-facts.js";
import type { Mark } from "../../infra/log/log.js";
import { accountsOf, createAccounts, lockAccounts, markSetAside, saveState } from "../../store/accounts/index.js";
import { storedLevels } from "../../store/gauges/index.js";
import { advanceLane, lockLane, nextFacts, writeFacts } from "../../store/lanes/index.js";
import type { Needs } from "../../store/needs.js";
import { claimUniques, IdentityClaims, isWrongGuess, saveVerdicts } from "../../store/pipeline/index.js";
import { type BatchOrigin, checkOrigin, findFaultyAccount } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import { AccountCache } from "./account-cache.js";
import { rateColumns } from "./rate-columns.js";

export interface LaneBatch {
  readonly columns: ArrivalColumns;
  readonly nextOffset: number;
  readonly mark?: Mark;
  readonly origin: BatchOrigin;
  /** With more, nothing is stored, and the error's code is `tooManyFacts`. */
  readonly maxFacts?: number;
}

export interface Committed {
  /** False where another worker had rated some of the records. */
  readonly isWhole: boolean;
  readonly facts: PackedFacts | undefined;
}

/** Rates a batch. An account that makes it fail is set aside, so that it does not stop the others on its lane. */
export async function commitBatch(runtime: Runtime, cache: AccountCache, batch: LaneBatch): Promise<Committed> {
  const { columns } = batch;
  const blamed = new Set<string>();
  for (;;) {
    try {
      return await rateInTransaction(runtime, cache, batch);
    } catch (error) {
      if (isWrongGuess(error, cache.recentKeys)) continue;
      const fault = await findFaultyAccount(runtime.db, columns.arrivals(), error, (db, arrivals) => {
        const part = { ...batch, columns: ArrivalColumns.of(columns.lane, arrivals), maxFacts: undefined };
        return rateInTransaction({ ...runtime, db }, new AccountCache(), part);
      });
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
): Promise<Committed> {
  const { dedupWindowDays } = runtime.config;
  const { maxFacts = Infinity } = batch;
  const startedUs = runtime.clock.nowUs();
  const committed = await runtime.db.transaction(async (tx) => {
    const lane = await lockLane(tx, batch.columns.lane);
    checkOrigin(batch.origin, lane, lane.nextOffset);
    if (batch.nextOffset <= lane.nextOffset) return undefined;
    const columns = batch.columns.between(lane.nextOffset);
    const catalogs = await runtime.catalogs.load(tx);
    cache.follow(catalogs);
    const held = await lockAccounts(runtime, tx, columns.earliest(), cache);
    const identities = await IdentityClaims.begin(tx, columns, cache.recentKeys);

    const journal = new Journal(catalogs, runtime.clock.nowUs());
    const packing = nextFacts(runtime, lane, columns.length);
    const notRated = await rateColumns(journal, columns, {
      accounts: accountsOf(held),
      claims: { identities: async (claims) => identities.claim(claims), uniques: (claims) => claimUniques(tx, claims) },
      levels: storedLevels(tx),
      onFacts() {
        packing.takeFrom(journal);
        if (packing.load > maxFacts) throw new MeterlineError("tooManyFacts", "The batch must be split");
      },
      dedupWindowUs: dedupWindowDays && dedupWindowDays * DAY_US,
    });

    await identities.store(tx);
    await saveState(tx, journal);
    await saveVerdicts(tx, 0, notRated);
    const facts = await writeFacts(runtime, tx, lane, journal, packing);
    await advanceLane(tx, lane.lane, {
      nextOffset: batch.nextOffset,
      mark: batch.mark,
      lastArrivalUs: columns.arrivedUs.at(-1) ?? null,
      records: columns.length,
      notRated: notRated.map(({ verdict }) => verdict),
      elapsedUs: runtime.clock.nowUs() - startedUs,
    });
    return { held, catalogs, facts, isWhole: columns === batch.columns };
  });
  if (committed) cache.keep(committed.held, committed.catalogs);
  return { isWhole: committed?.isWhole ?? false, facts: committed?.facts };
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

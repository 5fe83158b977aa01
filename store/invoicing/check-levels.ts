import { type Account, type Period, termsOf } from "../../domain/accounts/index.js";
import { type Gauges, gaugesIn, gaugesOf, LastLevels, type Level, levelsOf } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { digest, grouped, textOf } from "../../domain/values/index.js";
import type { Database, Sql } from "../../infra/db/database.js";
import { levelsBefore, readSeal, type Seal, saveSeal } from "../gauges/index.js";
import { historyIn, type LaneOffsets, type Search } from "../history/index.js";
import { findBilledInGap } from "../recovery/index.js";

interface Inquiry extends Pick<Account, "customer" | "erasedBeforeUs"> {
  readonly gauges: Gauges;
  /** Where the periods begin and end, in order. */
  readonly edgesUs: readonly number[];
  readonly horizon: LaneOffsets;
}

/**
 * Holds the stored levels that these periods begin and end with to the events. Returns the accounts for which they differ, each
 * with the end of its last period. It reads the events since the last seal, and seals what it finds right.
 */
export async function findWrongLevels(
  db: Database,
  catalogs: CatalogHistory,
  periods: readonly Period[],
  horizon: LaneOffsets,
  awaitEventSink: () => Promise<void>,
): Promise<Map<Account, number>> {
  const wrong = new Map<Account, number>();
  if (gaugesIn(catalogs.versions).size === 0) return wrong;
  const gauged = periods.filter((period) => gaugesOf(termsOf(catalogs, period)).length > 0);
  for (const [account, own] of grouped(gauged, (period) => period.account)) {
    const { customer, erasedBeforeUs } = account;
    const pinned = new Set(own.map(({ pin }) => pin?.version));
    // Levels are complete only for the versions that were applied, or that a replay rebuilt these periods under.
    const gauges = gaugesIn(catalogs.versions.filter((each) => each.effectiveUs !== null || pinned.has(each.version)));
    const edgesUs = [...new Set(own.flatMap(({ startUs, endUs }) => [startUs, endUs]))].sort((a, b) => a - b);
    const inquiry = { customer, erasedBeforeUs, gauges, edgesUs, horizon };
    const verify = (search: Search): Promise<Seal[] | undefined> =>
      db.transaction((tx) => sealsOf(tx, inquiry, search), { snapshot: true });
    const seals = (await verify("quick")) ?? (await awaitEventSink().then(() => verify("exhaustive")));
    for (const seal of seals ?? []) await saveSeal(db, customer, seal);
    const toUs = edgesUs.at(-1) as number;
    // Where an operator has accepted the loss of raw events that were billed, the levels are the only record.
    if (seals === undefined && !(await findBilledInGap(db, [{ customer, fromUs: 0, toUs }]))) wrong.set(account, toUs);
  }
  return wrong;
}

/** One for each edge, or undefined where the stored levels differ from the events at any of them. */
async function sealsOf(tx: Sql, inquiry: Inquiry, search: Search): Promise<Seal[] | undefined> {
  const { customer, gauges, edgesUs, horizon } = inquiry;
  const keys = [...gauges.values()].flat().map(({ key }) => key);
  async function storedAt(timeUs: number): Promise<Level[]> {
    const levels: Level[] = [];
    await levelsBefore(tx, customer, keys, timeUs, (level) => levels.push(level));
    return levels;
  }
  const last = new LastLevels();
  let fromUs = inquiry.erasedBeforeUs;
  const seal = search === "quick" ? await readSeal(tx, customer, edgesUs[0] as number) : undefined;
  const sealed = seal ? await storedAt(seal.atUs) : [];
  if (seal?.digest === digestOf(keys, sealed)) {
    for (const level of sealed) last.set(level);
    fromUs = Math.max(fromUs, seal.atUs);
  }

  const seals: Seal[] = [];
  for (const toUs of edgesUs.filter((us) => us > fromUs)) {
    await historyIn(tx).events.eachBillable(
      { customer, fromUs, toUs },
      horizon,
      false,
      ({ event }) => levelsOf(gauges, event).map((level) => last.set(level)),
      search,
    );
    const due = digestOf(keys, last.held());
    if (due !== digestOf(keys, await storedAt(toUs))) return undefined;
    seals.push({ atUs: toUs, digest: due });
    fromUs = toUs;
  }
  return seals;
}

/** Of all that a bill can read of the levels, in any order. It names the gauges, so a new one is verified from its start. */
function digestOf(gauges: readonly string[], levels: readonly Level[]): string {
  let sum = 0n;
  for (const { gauge, resource, value, event } of levels) {
    const { timeUs, id, source, quantity, properties } = event;
    sum += BigInt(
      `0x${digest(gauge, resource, `${value}`, timeUs, id, source, `${quantity}`, `${textOf(properties)}`)}`,
    );
  }
  return digest(...gauges.toSorted(), `${sum}`);
}

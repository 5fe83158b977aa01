import { setTimeout as sleep } from "node:timers/promises";
import { takenFromLeases } from "../../../domain/accounts/index.js";
import { type Lease, type LeaseAnswer, RECALL_MS, WRITE_OFF_MS } from "../../../domain/enforcement/index.js";
import { identityKey, type UsageEvent } from "../../../domain/events/index.js";
import type { Meter } from "../../../domain/metering/index.js";
import { decimal, digest, formatDecimal, LATEST_US, sumOf } from "../../../domain/values/index.js";
import type { EventStore, LeaseStore, SeriesRow } from "./event-store.js";

export interface Kept {
  readonly lease: Lease;
  readonly sequence: number;
  readonly answer: LeaseAnswer;
  readonly touchedUs: number;
  /** By the real time, until its node answers. */
  readonly recalledAtMs?: number;
}

type StoredKept = Omit<Kept, "lease"> &
  Omit<Lease, "units" | "included" | "rated" | "recalledMs"> &
  Record<"units" | "included", string>;

export interface Change<Result> {
  readonly result: Result;
  readonly changed?: Omit<Kept, "touchedUs" | "recalledAtMs">;
  readonly recalled?: readonly Lease[];
}

/** The ids of one node's recalled leases, each with the real time of its recall. */
type Notices = Record<string, number>;

/** Each lost try means that another process got through. */
const MAX_TRIES = 200;
const MAX_PAUSE_MS = 50;

/**
 * The leases of every process, in the log's store. What is rated on a lease is not kept with it: that is the sum of
 * rows which are written with its events, so an event that is sent twice counts once and no grant waits for an append.
 */
export class LeaseBook {
  constructor(
    private readonly store: EventStore,
    private readonly leaseStore: LeaseStore,
    private readonly clock: { nowUs(): number },
  ) {}

  /** By id. Read the log's totals after these, so that a unit which moves meanwhile is seen at least once. */
  async read(customer: string): Promise<{ readonly version: number; readonly kept: Map<string, Kept> }> {
    const { version, json } = (await this.leaseStore.leases(digest(customer))) ?? { version: 0, json: "[]" };
    const silentUs = this.clock.nowUs() - WRITE_OFF_MS * 1000;
    const kept = new Map<string, Kept>();
    for (const { sequence, answer, touchedUs, recalledAtMs, ...fields } of JSON.parse(json) as StoredKept[]) {
      if (Math.max(touchedUs, fields.deadlineUs) < silentUs) continue;
      const whole = { fromUs: 0, toUs: LATEST_US, stepUs: undefined, cutsUs: [] };
      const rated = sumOf(await this.store.cells(seriesOf(customer, fields), whole), ({ product }) => product);
      const recalledMs = recalledAtMs && Date.now() - recalledAtMs;
      const lease: Lease = {
        ...fields,
        units: decimal(fields.units),
        included: decimal(fields.included),
        rated,
        recalledMs,
      };
      if (!lease.returned || rated < lease.units)
        kept.set(lease.id, { lease, sequence, answer, touchedUs, recalledAtMs });
    }
    return { version, kept };
  }

  /** `decide` is run again whenever another process has changed the customer's leases first. */
  async change<Result>(
    customer: string,
    decide: (kept: ReadonlyMap<string, Kept>) => Promise<Change<Result>>,
  ): Promise<Result> {
    for (let tries = 1; tries <= MAX_TRIES; tries++) {
      const { version, kept } = await this.read(customer);
      const { result, changed, recalled = [] } = await decide(kept);
      if (changed === undefined) return result;
      const touchedUs = this.clock.nowUs();
      for (const { id } of recalled) kept.set(id, { ...(kept.get(id) as Kept), recalledAtMs: Date.now() });
      const json = JSON.stringify([...kept.set(changed.lease.id, { ...changed, touchedUs }).values()].map(storedOf));
      if (await this.leaseStore.replaceLeases(digest(customer), { version: version + 1, json }, touchedUs)) {
        for (const lease of recalled) await this.#notify(lease);
        return result;
      }
      await sleep(Math.random() * Math.min(2 ** tries, MAX_PAUSE_MS));
    }
    throw new Error(`Other processes changed the leases of ${customer} ${MAX_TRIES} times in a row`);
  }

  /** A node has one row to watch, however many customers it serves. */
  async recalled(owner: string): Promise<string[]> {
    return Object.keys((await this.#notices(owner)).notices);
  }

  async #notify({ id, owner }: Lease): Promise<void> {
    for (let tries = 1; tries <= MAX_TRIES; tries++) {
      const { version, notices } = await this.#notices(owner);
      const next = { version: version + 1, json: JSON.stringify({ ...notices, [id]: Date.now() }) };
      if (await this.leaseStore.replaceLeases(digest("recalls", owner), next, this.clock.nowUs())) return;
    }
  }

  async #notices(owner: string): Promise<{ readonly version: number; readonly notices: Notices }> {
    const { version, json } = (await this.leaseStore.leases(digest("recalls", owner))) ?? { version: 0, json: "{}" };
    const recent = Object.entries(JSON.parse(json) as Notices).filter(([, atMs]) => Date.now() - atMs < 5 * RECALL_MS);
    return { version, notices: Object.fromEntries(recent) };
  }
}

/** What the event takes of the leases that it names. `meters` are those of its type. */
export function leaseRows(event: UsageEvent, position: number, meters: readonly Meter[] | undefined): SeriesRow[] {
  return takenFromLeases(event, meters).map((taken) => {
    const place = { series: seriesOf(event.customer, taken), timeUs: event.timeUs, position };
    return { ...place, identity: identityKey(event), group: "{}", value: 0n, product: taken.units, mark: null };
  });
}

function seriesOf(customer: string, { id, meter }: Pick<Lease, "id" | "meter">): string {
  return digest("lease", customer, meter, id);
}

function storedOf({ lease: { rated, units, included, recalledMs, ...lease }, ...rest }: Kept): StoredKept {
  return { ...rest, ...lease, units: formatDecimal(units), included: formatDecimal(included) };
}

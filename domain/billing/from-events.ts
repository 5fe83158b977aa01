import { crc32 } from "node:zlib";
import { Rejection, type UsageEvent } from "../events/index.js";
import { emptyTally, type Tally } from "../metering/index.js";
import { digest, ONE } from "../values/index.js";
import { Credit, type Fund, type Payment } from "./credit.js";
import { CreditWalk } from "./credit-walk.js";
import type { Level } from "./gauge.js";
import { gaugesOf } from "./held.js";
import { noPriceFor, notRated } from "./holds.js";
import { LevelWalk } from "./level-walk.js";
import type { LineName, Usage } from "./line-name.js";
import { addSample, keeperOf, readEvent, type Series, type TallyOf, type Target, windowOf } from "./measure.js";
import { reckon } from "./reckon.js";
import type { Terms } from "./terms.js";

/** A stored event that holds its identity. */
export interface StoredEvent {
  readonly event: UsageEvent;
  readonly arrivedUs: number;
  readonly lane: number;
  readonly offset: number;
  /** False for one that no charge took. It bills nothing, but may hold the invoice. */
  readonly rated: boolean;
}

/** Goes through one cycle's events, as often as it is called. `inOrder` asks for them by time, lane and offset. */
export type EventPass = (visit: (stored: StoredEvent) => void, inOrder: boolean) => Promise<void>;

/** Goes through the levels that hold as a cycle begins, one for each resource. */
export type OpeningPass = (visit: (level: Level) => void) => Promise<void>;

export interface Measured {
  readonly usage: Usage;
  /** Why the cycle's usage is not all in it, if it is not. */
  readonly held: string | null;
}

/** About 60 MB. With more distinct values than this, the events are gone through once for each share of them. */
const MAX_VALUES = 1_000_000;

/** A cycle's figures from its events alone, apart from any counter, and in memory that grows only with its resources. */
export class CycleEvents {
  /** A bit for each reading of a distinct value, in order: whether it is the first of its kind. */
  #firsts: Uint8Array | undefined;

  constructor(
    private readonly terms: Terms,
    private readonly pass: EventPass,
    private readonly opening?: OpeningPass,
    private readonly maxValues = MAX_VALUES,
  ) {}

  /** `onSample` is told of each event before it is added to a series. `cutsUs` is as for `LevelWalk`. */
  async measure(
    onSample?: (series: Series, timeUs: number, usage: Usage) => void,
    cutsUs: readonly number[] = [],
  ): Promise<Measured> {
    this.#firsts ??= await this.#findFirsts();
    const firsts = this.#firsts;
    const usage = new Map<string, LineName & { tally: Tally }>();
    const tallyOf: TallyOf = ({ run, group, groupKey }, part) => {
      let line = usage.get(run.keyOf(part, groupKey));
      if (line === undefined) {
        line = { ...run.nameOf(part, group, groupKey), tally: emptyTally() };
        usage.set(line.key, line);
      }
      return line.tally;
    };
    let unpriced: Series | undefined;
    let unrated: Series | undefined;
    let place = 0;
    const levels =
      gaugesOf(this.terms).length > 0
        ? new LevelWalk(this.terms, tallyOf, (series, timeUs) => onSample?.(series, timeUs, usage), cutsUs)
        : undefined;
    if (levels) await this.opening?.((level) => levels.set(level));
    await this.pass(
      ({ event, arrivedUs, lane, offset, rated }) => {
        levels?.add(event);
        const readings = readEvent(this.terms, event);
        if (readings instanceof Rejection) return;
        unpriced ??= readings.unpriced;
        if (!rated) unrated ??= readings.targets[0];
        for (const target of rated ? readings.targets : []) {
          const { meter, unique, weight } = target.reading;
          let { value } = target.reading;
          if (meter.spec.unique !== undefined) value = unique !== null && hasBit(firsts, place++) ? ONE : 0n;
          onSample?.(target, event.timeUs, usage);
          addSample(target, { value, weight, order: [event.timeUs, arrivedUs, lane, offset] }, tallyOf);
        }
      },
      onSample !== undefined || firsts.length > 0 || levels !== undefined,
    );
    levels?.reach(Infinity);
    unpriced ??= levels?.unpriced;
    if (unpriced) return { usage, held: noPriceFor(unpriced) };
    return { usage, held: unrated ? notRated(unrated) : null };
  }

  /** What the funds pay of this usage, as it goes by in order of time. */
  async payInOrder(whole: Usage, funds: readonly Fund[], cutsUs?: readonly number[]): Promise<Payment[]> {
    const credit = new Credit(this.terms, reckon(this.terms, whole).charges, funds);
    const walk = new CreditWalk(credit);
    const { usage } = await this.measure((series, timeUs, soFar) => walk.note(series, timeUs, soFar), cutsUs);
    walk.pay(usage);
    return credit.payments();
  }

  async #findFirsts(): Promise<Uint8Array> {
    let firsts = new Uint8Array(0);
    if (![...this.terms.runs.values()].flat().some(({ meter }) => meter?.spec.unique !== undefined)) return firsts;
    for (let [share, shares] = [0, 1]; share < shares; share++) {
      const seen = new Set<string>();
      let [place, leftOut] = [0, 0];
      await this.pass(({ event, rated }) => {
        const readings = rated ? readEvent(this.terms, event) : undefined;
        for (const target of readings === undefined || readings instanceof Rejection ? [] : readings.targets) {
          if (target.reading.unique === null) continue;
          const [key, at] = [valueKey(target, event.timeUs), place++];
          if (seen.has(key) || (shares > 1 && crc32(key) % shares !== share)) continue;
          if (seen.size >= this.maxValues) {
            leftOut++;
          } else {
            seen.add(key);
            firsts = withBit(firsts, at);
          }
        }
      }, true);
      if (leftOut > 0) [share, shares] = [-1, shares * Math.min(Math.ceil(leftOut / this.maxValues) + 2, 16)];
    }
    return firsts;
  }
}

function valueKey(target: Target, timeUs: number): string {
  const key = digest(
    target.run.keyOf(keeperOf(target), target.groupKey),
    windowOf(target, timeUs),
    target.reading.unique as string,
  );
  return Buffer.from(key, "hex").toString("latin1");
}

function hasBit(bits: Uint8Array, place: number): boolean {
  return ((bits[place >> 3] ?? 0) & (1 << (place & 7))) !== 0;
}

function withBit(bits: Uint8Array<ArrayBuffer>, place: number): Uint8Array<ArrayBuffer> {
  let grown = bits;
  if (place >> 3 >= bits.length) {
    grown = new Uint8Array((place >> 2) + 64);
    grown.set(bits);
  }
  grown[place >> 3] = (grown[place >> 3] as number) | (1 << (place & 7));
  return grown;
}

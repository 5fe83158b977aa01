import { createFactCodec, type FactCodec } from "../../infra/codecs/fact-codec.js";
import { FactJson, type FactRecord } from "../../infra/codecs/fact-json.js";
import type { PackedFacts } from "../../infra/codecs/packed-facts.js";
import {
  notePublished,
  type Publishing,
  pruneOutbox,
  readOutboxRows,
  readPublishing,
  unpublishedLanes,
} from "../../store/lanes/index.js";
import type { HandOver, Parcel } from "../handover/index.js";
import type { Runtime } from "../runtime/index.js";

const FACTS_PER_READ = 5000;
/** What one request to the broker holds. */
const APPEND_BYTES = 500 * 1024;

interface LaneState extends Publishing {
  /** How far its cursor has been moved. */
  noted: number;
  /** Sent since the last sweep. */
  rows: number;
  isBusy: boolean;
}

/** Sends each lane's outbox to the facts topic, in order, one acknowledged request at a time. It may repeat a fact. */
export class Publisher {
  readonly #codec: FactCodec;
  readonly #states = new Map<number, LaneState>();
  readonly #queues = new Map<number, Promise<void>>();
  /** Lanes whose last send failed. Only the timer tries them, so an outage does not slow rating. */
  readonly #failing = new Set<number>();
  /** Memory that is new to the process costs more than filling it. */
  readonly #spareBuffers: Buffer[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly handOver?: HandOver,
  ) {
    this.#codec = createFactCodec(runtime.registry, runtime.environment.factsTopic);
  }

  /** Starts sending a row that was just committed, once the one before it has gone. It does not wait for this one. */
  async offer(row: PackedFacts): Promise<void> {
    const { lane } = row;
    if (!this.#failing.has(lane)) await this.#queues.get(lane);
    if (!this.#failing.has(lane)) this.#enqueue(lane, row);
  }

  /** Sends what others have written or a failure left behind, and deletes the rows that are no longer needed. */
  async sweep(lanes: readonly number[]): Promise<void> {
    await this.#noteAll();
    this.#releaseAllBut(lanes);
    if (lanes.length === 0) return;
    const behind = await unpublishedLanes(this.runtime.db, lanes);
    await Promise.all(behind.map(({ lane, last }) => this.#queues.get(lane) ?? this.#catchUp(lane, last)));
    await pruneOutbox(this.runtime.db, lanes);
  }

  async idle(): Promise<void> {
    await Promise.all(this.#queues.values());
    await this.#noteAll().catch((err: unknown) =>
      this.runtime.logger.warn({ err }, "Some facts may be published again"),
    );
    this.#releaseAllBut([]);
  }

  /** Whoever publishes a lane next hands nothing to this process's sink. */
  #releaseAllBut(lanes: readonly number[]): void {
    for (const { lane, partition } of this.#states.values()) {
      if (lanes.includes(lane) || this.#queues.has(lane)) continue;
      this.#states.delete(lane);
      this.handOver?.({ facts: { partition, more: false } });
    }
  }

  async #catchUp(lane: number, last: number): Promise<void> {
    const { published = 0, noted = 0 } = this.#states.get(lane) ?? {};
    if (published < last || noted === published) await this.#enqueue(lane, undefined);
  }

  /** A lane that sends row after row has its cursor moved only by the sweep, which saves a commit for each. */
  async #noteAll(): Promise<void> {
    for (const state of this.#states.values()) {
      state.isBusy = state.rows > 1;
      state.rows = 0;
    }
    await this.#note([...this.#states.values()]);
  }

  async #note(states: readonly LaneState[]): Promise<void> {
    const due = states.filter(({ published, noted }) => published > noted).map((state) => ({ state, ...state }));
    if (due.length === 0) return;
    await notePublished(this.runtime.db, due);
    for (const { state, published } of due) state.noted = Math.max(state.noted, published);
  }

  #enqueue(lane: number, row: PackedFacts | undefined): Promise<void> {
    const queued = (this.#queues.get(lane) ?? Promise.resolve())
      .then(() => this.#publish(lane, row))
      .then(() => void this.#failing.delete(lane))
      .catch((error: unknown) => {
        if (!this.#failing.has(lane)) {
          this.runtime.logger.warn({ err: error, lane }, "Facts could not be published. They wait in the outbox");
        }
        this.#failing.add(lane);
        this.#states.delete(lane);
      })
      .finally(() => {
        if (this.#queues.get(lane) === queued) this.#queues.delete(lane);
      });
    this.#queues.set(lane, queued);
    return queued;
  }

  async #publish(lane: number, row: PackedFacts | undefined): Promise<void> {
    const known = this.#states.get(lane);
    if (known && row?.firstSequence === known.published + 1) return this.#send(known, row);
    if (known) await this.#note([known]);
    const state = await this.#loadState(lane);
    this.#states.set(lane, state);
    if (row?.firstSequence === state.published + 1) return this.#send(state, row);
    while (state.published < (row?.lastSequence ?? Infinity)) {
      const rows = await readOutboxRows(this.runtime.db, lane, state.published, FACTS_PER_READ);
      if (rows.length === 0) return;
      for (const stored of rows) await this.#send(state, stored);
    }
  }

  /** A row may take many requests. What has been sent of it is noted even if one fails, or it might never get through. */
  async #send(state: LaneState, facts: PackedFacts): Promise<void> {
    const { partition } = state;
    let parcel: Parcel<PackedFacts> | undefined;
    this.handOver?.({ facts: { partition, more: true } });
    try {
      parcel = await this.#append(state, facts);
    } finally {
      this.handOver?.({ facts: { partition, more: parcel !== undefined, parcel } });
      state.rows += 1;
      if (!state.isBusy || parcel === undefined) await this.#note([state]);
    }
  }

  /** Returns where the facts are, unless other records may lie among them. */
  async #append(state: LaneState, facts: PackedFacts): Promise<Parcel<PackedFacts> | undefined> {
    const { log, environment } = this.runtime;
    const json = new FactJson(facts, state.published);
    const buffer = this.#spareBuffers.pop() ?? Buffer.allocUnsafeSlow(APPEND_BYTES);
    const before = Math.max(state.published, facts.firstSequence - 1);
    const starts = new Set<number | undefined>();
    let sent = 0;
    for (let records = json.next(buffer); records.length > 0; records = json.next(buffer)) {
      const offset = await log.append(environment.factsTopic, await this.#encoded(records), state.partition);
      starts.add(offset === undefined ? undefined : offset - sent);
      sent += records.length;
      state.published = before + sent;
    }
    this.#spareBuffers.push(buffer);
    const [fromOffset, ...others] = starts;
    if (fromOffset === undefined || others.length > 0) return undefined;
    const bytes = facts.shared.reduce((sum, { members }) => sum + members.length, facts.rows.buffer.byteLength);
    return { fromOffset, nextOffset: fromOffset + sent, bytes, content: facts };
  }

  async #encoded(records: readonly FactRecord[]): Promise<readonly FactRecord[]> {
    if (this.runtime.registry === undefined) return records;
    const values = await this.#codec.encode(records.map(({ value }) => value));
    return records.map(({ key }, index) => ({ key, value: values[index] as Buffer }));
  }

  async #loadState(lane: number): Promise<LaneState> {
    const { log, db, environment } = this.runtime;
    const { length } = (await log.describe(environment.factsTopic)).partitions;
    const stored = await readPublishing(db, lane, length);
    return { ...stored, noted: stored.published, rows: 0, isBusy: false };
  }
}

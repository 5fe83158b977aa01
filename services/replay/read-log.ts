import { Rejection } from "../../domain/events/index.js";
import type { Arrival } from "../../domain/pipeline/index.js";
import type { ValidArrival } from "../../domain/replay/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import { arrivalsOf, usageDecoderOf } from "../../store/events/index.js";
import type { LaneProgress } from "../../store/history/index.js";
import type { Runtime } from "../runtime/index.js";

/** The most records of a lane that a promotion takes from the log, for want of the event sink having stored them. */
export const MAX_TAIL_RECORDS = 20_000;

/** Every event of one lane in `[fromOffset, untilOffset)`. */
export interface Tail {
  readonly lane: number;
  readonly fromOffset: number;
  readonly untilOffset: number;
  readonly arrivals: readonly ValidArrival[];
}

export function isValid<Given extends Arrival>(arrival: Given): arrival is Given & ValidArrival {
  return !(arrival.event instanceof Rejection);
}

/** It may have been readable when it was rated, and only the raw table can tell. */
export function isUnreadable({ event }: Pick<Arrival, "event">): boolean {
  return event instanceof Rejection && event.code === "unknownSchema";
}

/** Up to `limit` records from where the raw table ends. The tail is empty where the log cannot stand in for it. */
export async function readTail(runtime: Runtime, { lane, stored }: LaneProgress, limit: number): Promise<Tail> {
  const none = { lane, fromOffset: stored, untilOffset: stored, arrivals: [] };
  try {
    const batch = await runtime.log.read(
      runtime.environment.usageTopic,
      lane,
      stored,
      Math.min(limit, MAX_TAIL_RECORDS),
    );
    const arrivals = await arrivalsOf(usageDecoderOf(runtime), batch);
    return arrivals.some(isUnreadable)
      ? none
      : { ...none, untilOffset: batch.nextOffset, arrivals: arrivals.filter(isValid) };
  } catch (error) {
    if (error instanceof MeterlineError && error.code === "offsetOutOfRange") return none;
    throw error;
  }
}

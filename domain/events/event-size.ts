import { EVENT_LIMITS, eventToJson, type UsageEvent } from "./event.js";
import { Rejection } from "./verdict.js";

/**
 * For whoever writes to the usage topic: an event that passes is not too large there, in JSON or in Avro. The form
 * that it arrived in does not settle this, since `time` and `source` may have been added.
 */
export function findOversize(event: UsageEvent, json = JSON.stringify(eventToJson(event))): Rejection | undefined {
  const bytes = Buffer.byteLength(json);
  if (bytes <= EVENT_LIMITS.bytes) return undefined;
  const { id, customer, type, source } = event;
  const message = `The event has ${bytes} bytes, and the limit is ${EVENT_LIMITS.bytes}`;
  return new Rejection("tooLarge", message, { id, customer, type, source });
}

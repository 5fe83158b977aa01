import { crc32 } from "node:zlib";
import { digest, textOf } from "../values/index.js";
import type { EventIdentity, UsageEvent } from "./event.js";

/** The dedup key. Stored keys depend on this formula, so it never changes. */
export function identityKey(event: EventIdentity): string {
  return digest(`${event.customer}\0${event.source}\0${event.type}\0${event.id}`);
}

/**
 * Tells a repeat from a conflict, whatever the order of the properties or the spelling of a number. Neither is
 * billed, so 32 bits are enough. Stored keys depend on this formula, so it never changes.
 */
export function contentChecksum(event: UsageEvent): number {
  let content = event.quantity === undefined ? "" : event.quantity.toString(16);
  for (const key of sortedKeys(event.properties)) {
    const text = textOf(event.properties[key]);
    if (text !== null) content += `\0${key}\0${text}`;
  }
  return crc32(content) | 0;
}

/** Most events have the keys of the one before, and to compare them costs far less than to sort. */
let last = { keys: [] as string[], sorted: [] as string[] };

function sortedKeys(properties: object): readonly string[] {
  const keys = Object.keys(properties);
  const isSame = keys.length === last.keys.length && keys.every((key, index) => key === last.keys[index]);
  if (!isSame) last = { keys, sorted: keys.toSorted() };
  return last.sorted;
}

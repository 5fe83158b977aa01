import { crc32c } from "@node-rs/crc32";
import type { OutgoingRecord } from "../log.js";
import { BATCH, CODEC, MAGIC } from "./batch-layout.js";
import { lz4Frame } from "./lz4-frame.js";

export interface EncodedBatch {
  readonly bytes: Buffer;
  readonly count: number;
  readonly uncompressedBytes: number;
}

/** Below this an LZ4 frame saves too little to pay for the call. */
const MIN_COMPRESSED_BYTES = 1024;
const MAX_VARINT_BYTES = 5;

// Encoding is synchronous and its result is a copy, so every call can share one buffer.
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);

/** Encodes records from index `from` as one Kafka record batch: as many as fit in `maxBytes`, and at least one. */
export function encodeBatch(
  records: readonly OutgoingRecord[],
  from: number,
  maxBytes: number,
  timestampMs: number,
): EncodedBatch {
  const limit = Math.min(maxBytes, scratch.length);
  let body = scratch;
  let at = 0;
  let count = 0;
  for (; from + count < records.length; count++) {
    const { key, value, headers } = records[from + count] as OutgoingRecord;
    const keyBytes = lengthOf(key);
    const valueBytes = lengthOf(value);
    const entries = headers === undefined ? undefined : Object.entries(headers);
    const size = 2 + varintSize(count) + fieldSize(keyBytes) + fieldSize(valueBytes) + headersSize(entries);
    if (at + MAX_VARINT_BYTES + size > limit) {
      if (count > 0) break;
      body = Buffer.allocUnsafe(MAX_VARINT_BYTES + size);
    }
    at = writeVarint(body, at, size);
    body[at++] = 0; // attributes
    body[at++] = 0; // timestamp delta
    at = writeVarint(body, at, count);
    at = writeField(body, at, key, keyBytes);
    at = writeField(body, at, value, valueBytes);
    at = writeVarint(body, at, entries?.length ?? 0);
    if (entries === undefined) continue;
    for (const [name, text] of entries) {
      at = writeField(body, at, name, lengthOf(name));
      at = writeField(body, at, text, lengthOf(text));
    }
  }
  return { bytes: frame(body.subarray(0, at), count, timestampMs), count, uncompressedBytes: at };
}

function frame(body: Buffer, count: number, timestampMs: number): Buffer {
  const codec = body.length < MIN_COMPRESSED_BYTES ? CODEC.none : CODEC.lz4;
  const batch = Buffer.concat([Buffer.allocUnsafe(BATCH.records), ...(codec === CODEC.lz4 ? lz4Frame(body) : [body])]);
  batch.writeBigInt64BE(0n, BATCH.baseOffset);
  batch.writeInt32BE(batch.length - BATCH.leaderEpoch, BATCH.length);
  batch.writeInt32BE(-1, BATCH.leaderEpoch);
  batch[BATCH.magic] = MAGIC;
  batch.writeInt16BE(codec, BATCH.attributes);
  batch.writeInt32BE(count - 1, BATCH.lastOffsetDelta);
  batch.writeBigInt64BE(BigInt(timestampMs), BATCH.firstTimestamp);
  batch.writeBigInt64BE(BigInt(timestampMs), BATCH.maxTimestamp);
  // No producer id, epoch or sequence: a retry may write a record twice, but a broker never drops one as a repeat.
  batch.fill(0xff, BATCH.producerId, BATCH.count);
  batch.writeInt32BE(count, BATCH.count);
  batch.writeUInt32BE(crc32c(batch.subarray(BATCH.attributes)), BATCH.crc);
  return batch;
}

function lengthOf(field: Buffer | string | null): number {
  if (field === null) return -1;
  return typeof field === "string" ? Buffer.byteLength(field) : field.length;
}

function fieldSize(length: number): number {
  return varintSize(length) + Math.max(length, 0);
}

function headersSize(entries: readonly [string, string][] | undefined): number {
  if (entries === undefined) return 1;
  let size = varintSize(entries.length);
  for (const [name, text] of entries) size += fieldSize(lengthOf(name)) + fieldSize(lengthOf(text));
  return size;
}

function varintSize(value: number): number {
  let size = 1;
  for (let rest = (value << 1) ^ (value >> 31); rest > 0x7f; rest >>>= 7) size++;
  return size;
}

function writeVarint(into: Buffer, start: number, value: number): number {
  let at = start;
  let rest = (value << 1) ^ (value >> 31);
  for (; rest > 0x7f; rest >>>= 7) into[at++] = rest | 0x80;
  into[at] = rest;
  return at + 1;
}

function writeField(into: Buffer, start: number, field: Buffer | string | null, length: number): number {
  const at = writeVarint(into, start, length);
  if (field === null) return at;
  if (typeof field === "string") into.write(field, at);
  else into.set(field, at);
  return at + length;
}

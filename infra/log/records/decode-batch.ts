import { gunzipSync } from "node:zlib";
import { crc32c } from "@node-rs/crc32";
import { decompress as decompressZstd } from "fzstd";
import { SnappyCodec } from "kafkajs-snappy-typescript";
import { decompressFrameSync } from "lz4-napi";
import { MeterlineError } from "../../../domain/values/error.js";
import type { LogRecord } from "../log.js";
import { ATTRIBUTE, BATCH, CODEC } from "./batch-layout.js";
import { ByteReader } from "./byte-reader.js";

const snappy = new SnappyCodec().codec();

/** Adds the records of a Kafka record batch that are at or after `fromOffset` to `into`. */
export async function decodeBatch(batch: Buffer, fromOffset: number, into: LogRecord[]): Promise<void> {
  const baseOffset = new ByteReader(batch, BATCH.baseOffset).int64();
  if (crc32c(batch.subarray(BATCH.attributes)) !== batch.readUInt32BE(BATCH.crc)) {
    throw new MeterlineError("unreadableBatch", `The record batch at offset ${baseOffset} fails its checksum`);
  }
  const attributes = batch.readInt16BE(BATCH.attributes);
  const reader = new ByteReader(await decompress(attributes & ATTRIBUTE.codec, batch.subarray(BATCH.records)));
  const stampedByBroker = (attributes & ATTRIBUTE.logAppendTime) !== 0;
  const baseMs = new ByteReader(batch, stampedByBroker ? BATCH.maxTimestamp : BATCH.firstTimestamp).int64();
  for (let left = batch.readInt32BE(BATCH.count); left > 0; left--) {
    const end = reader.varint() + reader.at;
    const deltaMs = reader.skip(1).varint();
    const offset = baseOffset + reader.varint();
    if (offset >= fromOffset) {
      into.push({
        offset,
        timestampMs: stampedByBroker ? baseMs : baseMs + deltaMs,
        key: reader.slice(reader.varint()),
        value: reader.slice(reader.varint()),
        headers: readHeaders(reader),
      });
    }
    reader.at = end;
  }
}

function readHeaders(reader: ByteReader): Record<string, string> | undefined {
  let left = reader.varint();
  if (left <= 0) return undefined;
  const headers: Record<string, string> = {};
  for (; left > 0; left--) {
    const name = reader.text(reader.varint());
    headers[name] = reader.text(reader.varint());
  }
  return headers;
}

function decompress(codec: number, payload: Buffer): Buffer | Promise<Buffer> {
  switch (codec) {
    case CODEC.none:
      return payload;
    case CODEC.gzip:
      return gunzipSync(payload);
    case CODEC.snappy:
      return snappy.decompress(payload) as Promise<Buffer>;
    case CODEC.lz4:
      return decompressFrameSync(payload);
    case CODEC.zstd: {
      const bytes = decompressZstd(payload);
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    default:
      throw new MeterlineError("unreadableBatch", `A record batch uses the unknown compression codec ${codec}`);
  }
}

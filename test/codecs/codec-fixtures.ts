import { createServer } from "node:http";
import avro from "avsc";
import { onTestFinished } from "vitest";
import { frameHeader } from "../../infra/codecs/confluent-frame.js";

export const ARRIVED_MS = Date.parse("2026-03-10T12:00:00Z");

export function recordOf(value, headers = undefined) {
  const bytes = value === null || Buffer.isBuffer(value) ? value : Buffer.from(toText(value));
  return { offset: 0, timestampMs: ARRIVED_MS, key: null, value: bytes, headers };
}

function toText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

const bigLong = avro.types.LongType.__with({
  fromBuffer: (bytes) => bytes.readBigInt64LE(),
  toBuffer: (value) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value) => typeof value === "bigint" || Number.isInteger(value),
  compare: (a, b) => Number(a - b),
});

/** Written by avsc, which shares no code with our reader. */
export function avroBytes(schema, value, options = {}) {
  const typeHook = (type) => (type === "long" || type.type === "long" ? bigLong : undefined);
  return avro.Type.forSchema(schema, { typeHook, ...options }).toBuffer(value);
}

export function framed(id, bytes) {
  return Buffer.concat([frameHeader(id), bytes]);
}

/** A server on loopback, for the answers that a healthy one never gives. It stops with the test. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    answer(request, response, Buffer.concat(await request.toArray()).toString());
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await stop()));
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

import type Broker from "kafkajs/src/broker/index.js";
import Encoder from "kafkajs/src/protocol/encoder.js";
import { exchange } from "./exchange.js";

const PRODUCE = { apiName: "Produce", apiKey: 0, apiVersion: 7 };
const ALL_REPLICAS = -1;

/** Writes one record batch to each partition, and returns the broker's error code by partition. */
export async function requestProduce(
  broker: Broker,
  topic: string,
  batches: readonly { readonly partition: number; readonly bytes: Buffer }[],
  timeoutMs: number,
): Promise<Map<number, number>> {
  const body = new Encoder().writeString(null).writeInt16(ALL_REPLICAS).writeInt32(timeoutMs);
  body.writeInt32(1).writeString(topic).writeInt32(batches.length);
  for (const { partition, bytes } of batches) body.writeInt32(partition).writeBytes(bytes);
  const reader = await exchange(broker, PRODUCE, body);

  const errorCodes = new Map<number, number>();
  for (let topics = reader.int32(); topics > 0; topics--) {
    reader.skip(reader.int16()); // name
    for (let partitions = reader.int32(); partitions > 0; partitions--) {
      errorCodes.set(reader.int32(), reader.int16());
      reader.skip(24); // base offset, append time and log start
    }
  }
  return errorCodes;
}

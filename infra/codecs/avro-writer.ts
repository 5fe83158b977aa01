import avro from "avsc";
import { frameHeader } from "./confluent-frame.js";
import type { Registry } from "./registry.js";

export type AvroWriter = (values: readonly unknown[]) => Promise<Buffer[]>;

/** Registers the schema on first use, and again on the next if that fails. */
export function createAvroWriter(registry: Registry, subject: string, schema: object): AvroWriter {
  const type = avro.Type.forSchema(schema as avro.Schema);
  let header: Promise<Buffer> | undefined;
  return async (values) => {
    if (values.length === 0) return [];
    header ??= registry.register(subject, schema).then(frameHeader, (error: unknown) => {
      header = undefined;
      throw error;
    });
    const prefix = await header;
    return values.map((value) => Buffer.concat([prefix, type.toBuffer(value)]));
  };
}

/** Confluent's framing: a zero byte, the schema's id as a 32-bit integer, then the data. */
export const FRAME_BYTES = 5;

export function schemaIdOf(value: Buffer | null): number | undefined {
  return value !== null && value.length >= FRAME_BYTES && value[0] === 0 ? value.readInt32BE(1) : undefined;
}

export function frameHeader(schemaId: number): Buffer {
  const header = Buffer.alloc(FRAME_BYTES);
  header.writeInt32BE(schemaId, 1);
  return header;
}

import { compressSync, uncompressSync } from "lz4-napi";
import { FactReader } from "../../infra/codecs/fact-reader.js";
import type { PackedFacts } from "../../infra/codecs/packed-facts.js";

const LENGTH_BYTES = 4;

/**
 * A length of 0, then that of an LZ4 block, then that block, then the rows. The block has lines: the origin and the
 * sequences as JSON, and for each shared part its customer as JSON and its members.
 */
export function toOutboxRow({ rows, shared, ...rest }: PackedFacts): Buffer {
  const lines = [
    JSON.stringify(rest),
    ...shared.flatMap(({ customer, members }) => [JSON.stringify(customer), members]),
  ];
  const head = compressSync(Buffer.from(lines.join("\n")));
  const lengths = Buffer.alloc(2 * LENGTH_BYTES);
  lengths.writeUInt32BE(head.length, LENGTH_BYTES);
  return Buffer.concat([lengths, head, rows]);
}

export function fromOutboxRow(stored: Buffer): PackedFacts[] {
  if (stored.readUInt32BE(0) !== 0) return fromVersion1(stored);
  const rowsAt = 2 * LENGTH_BYTES + stored.readUInt32BE(LENGTH_BYTES);
  const [rest, ...lines] = uncompressSync(stored.subarray(2 * LENGTH_BYTES, rowsAt))
    .toString()
    .split("\n");
  const shared = Array.from({ length: lines.length / 2 }, (_, index) => ({
    customer: JSON.parse(lines[index * 2] as string),
    members: lines[index * 2 + 1],
  }));
  return [{ ...JSON.parse(rest as string), shared, rows: stored.subarray(rowsAt) }];
}

/** LZ4 blocks of whole lines of JSON, each after its length. */
function fromVersion1(stored: Buffer): PackedFacts[] {
  const reader = new FactReader().begin();
  for (let at = 0; at < stored.length; ) {
    const end = at + LENGTH_BYTES + stored.readUInt32BE(at);
    const block = uncompressSync(stored.subarray(at + LENGTH_BYTES, end));
    for (const line of block.toString().split("\n")) reader.add(line);
    at = end;
  }
  return reader.packed();
}

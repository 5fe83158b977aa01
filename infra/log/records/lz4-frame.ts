import { compressSync } from "lz4-napi";

const BLOCK_BYTES = 64 * 1024;
/** The magic number, independent blocks of at most 64 KB with no checksums, and the checksum of those flags. */
const HEADER = Buffer.from("04224d18604082", "hex");
const END_MARK = Buffer.alloc(4);
const SIZE_BYTES = 4;
const STORED_AS_IS = 0x8000_0000;

/**
 * An LZ4 frame of 64 KB blocks, as Java's producer writes. The library's own frames declare 4 MB blocks, and every
 * reader, the broker included, then clears that much memory for each batch.
 */
export function lz4Frame(body: Buffer): Buffer[] {
  const parts: Buffer[] = [HEADER];
  for (let start = 0; start < body.length; start += BLOCK_BYTES) {
    const plain = body.subarray(start, start + BLOCK_BYTES);
    // The library puts the plain size first, where a frame has the compressed one.
    const block = compressSync(plain);
    const shrank = block.length - SIZE_BYTES < plain.length;
    block.writeUInt32LE(shrank ? block.length - SIZE_BYTES : STORED_AS_IS + plain.length);
    parts.push(...(shrank ? [block] : [block.subarray(0, SIZE_BYTES), plain]));
  }
  return [...parts, END_MARK];
}

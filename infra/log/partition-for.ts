const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** The partition that Java's default partitioner gives a key: MurmurHash2 of its UTF-8 bytes. */
export function partitionFor(key: string, partitions: number): number {
  const bytes = Buffer.from(key);
  const tail = bytes.length % 4;
  const whole = bytes.length - tail;
  let hash = SEED ^ bytes.length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (tail > 0) hash = Math.imul(hash ^ bytes.readUIntLE(whole, tail), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}

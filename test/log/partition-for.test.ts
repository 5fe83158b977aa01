import fc from "fast-check";
import kafkajs from "kafkajs";
import { expect, test } from "vitest";
import { partitionFor } from "../../infra/log/partition-for.js";

test("agrees with the Java-compatible partitioner of kafkajs", () => {
  const reference = kafkajs.Partitioners.DefaultPartitioner();
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.integer({ min: 1, max: 200 }), (key, count) => {
      const partitionMetadata = Array.from({ length: count }, (_, partitionId) => ({ partitionId, leader: 0 }));
      expect(partitionFor(key, count)).toBe(reference({ topic: "t", partitionMetadata, message: { key } }));
    }),
    { seed: 1, numRuns: 500 },
  );
});

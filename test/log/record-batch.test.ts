import fc from "fast-check";
import { expect, test } from "vitest";
import { BATCH, CODEC } from "../../infra/log/records/batch-layout.js";
import { decodeBatch } from "../../infra/log/records/decode-batch.js";
import { encodeBatch } from "../../infra/log/records/encode-batch.js";
import { numbered } from "./log-fixtures.js";

const text = fc.string({ unit: "grapheme", maxLength: 80, size: "max" });
const record = fc.record({
  key: fc.option(text),
  value: fc.option(
    fc.oneof(
      text,
      fc.nat(9000).map((length) => Buffer.alloc(length, length)),
    ),
  ),
  headers: fc.option(fc.dictionary(fc.stringMatching(/^[a-zé]{0,5}$/), text, { minKeys: 1 }), { nil: undefined }),
});

test("decodes what it encodes, however the records are split", () =>
  fc.assert(
    fc.asyncProperty(fc.array(record, { maxLength: 20 }), fc.nat(20_000), async (records, maxBytes) => {
      const decoded = [];
      while (decoded.length < records.length) {
        const { bytes, count, uncompressedBytes } = encodeBatch(records, decoded.length, maxBytes, 1234);
        if (count > 1) expect(uncompressedBytes).toBeLessThanOrEqual(maxBytes);
        bytes.writeBigInt64BE(BigInt(2 ** 40 + decoded.length), BATCH.baseOffset);
        await decodeBatch(bytes, 0, decoded);
      }
      const hex = (field) => (field === null ? null : Buffer.from(field).toString("hex"));
      const plain = ({ key, value, ...rest }) => ({ key: hex(key), value: hex(value), ...rest });
      expect(decoded.map(plain)).toEqual(
        records.map((each, n) => plain({ ...each, offset: 2 ** 40 + n, timestampMs: 1234 })),
      );
    }),
    { seed: 1, numRuns: 100 },
  ));

test("compresses with LZ4, and refuses a damaged batch", async () => {
  const { bytes, uncompressedBytes } = encodeBatch(numbered(0, 500), 0, 1e6, 0);
  expect(bytes.readInt16BE(BATCH.attributes)).toBe(CODEC.lz4);
  expect(bytes.length).toBeLessThan(uncompressedBytes);
  bytes[200] ^= 1;
  await expect(decodeBatch(bytes, 0, [])).rejects.toMatchObject({ code: "unreadableBatch" });
});

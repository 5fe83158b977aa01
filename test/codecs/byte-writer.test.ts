import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDecimal, formatInstant, LATEST_US } from "../../domain/values/index.js";
import { ByteWriter } from "../../infra/codecs/byte-writer.js";

function written(write) {
  const out = new ByteWriter(Buffer.alloc(1));
  write(out);
  return out.bytes.toString("utf8", 0, out.length);
}

const RUNS = { seed: 1, numRuns: 3000 };
const digits = fc.oneof(
  fc.bigInt({ min: -99_999n, max: 99_999n }),
  fc.bigInt({ min: 2n ** 53n - 9n, max: 2n ** 53n + 9n }),
  fc.bigInt({ min: -(2n ** 54n), max: 2n ** 54n }),
  fc.bigInt({ min: -(10n ** 60n), max: 10n ** 60n }),
);

test("a decimal is written as it is formatted, whether or not a number can hold it", () => {
  const property = fc.property(digits, fc.nat(24), fc.constantFrom(0n, 0n, 1n), (value, zeros, dust) => {
    const exact = value * 10n ** BigInt(zeros) + dust;
    expect(written((out) => out.decimal(exact))).toBe(formatDecimal(exact));
  });
  fc.assert(property, RUNS);
});

test("instants, integers and text are written as they are formatted", () => {
  const instant = fc
    .tuple(fc.integer({ min: 0, max: LATEST_US }), fc.constantFrom(1, 1e3, 1e6))
    .map(([us, unit]) => us - (us % unit));
  const property = fc.property(
    instant,
    instant,
    fc.maxSafeNat(),
    fc.string({ unit: "grapheme" }),
    (a, b, count, text) => {
      const expected = `${formatInstant(a)}${formatInstant(b)}${count}${text}`;
      expect(written((out) => out.instant(a).instant(b).integer(count).text(text))).toBe(expected);
    },
  );
  fc.assert(property, RUNS);
});

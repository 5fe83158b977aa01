import fc from "fast-check";
import { expect, it } from "vitest";
import { byDay, type Share, Spreader } from "../../domain/accounting/spread.js";
import { DAY_US, decimal, formatDecimal, HOUR_US, roundMoney, sumOf } from "../../domain/values/index.js";

const SPAN = { fromUs: 0, toUs: 4 * DAY_US };
const amounts = (shares: readonly Share[]) => byDay(shares).map(({ amount }) => formatDecimal(amount));

it("earns a level from the day that it is set, on top of the one that was carried in", () => {
  const rise = { dayUs: 2 * DAY_US, meter: "seats", cost: decimal("6") };
  expect(amounts(new Spreader("USD", SPAN).overLevels(decimal("26"), [rise], SPAN))).toEqual(["5", "5", "8", "8"]);
});

it("shares every amount out in whole minor units that add up to it", () => {
  const exact = fc.bigInt(-(10n ** 22n), 10n ** 22n);
  const hours = fc.nat(200).map((count) => count * HOUR_US);
  const days = fc.array(
    fc.record({ dayUs: fc.nat(9).map((day) => day * DAY_US), meter: fc.constant("m"), cost: exact }),
  );
  const property = fc.property(
    fc.constantFrom("USD", "JPY", "BHD"),
    exact,
    days,
    hours,
    hours,
    (currency, sum, used, a, b) => {
      const [amount, span, spreader] = [
        roundMoney(sum, currency),
        { fromUs: a, toUs: a + b },
        new Spreader(currency, SPAN),
      ];
      const usage = spreader.overUse(amount, sum, used, span);
      for (const shares of [
        usage,
        spreader.overTime(amount, span),
        spreader.overLevels(amount, used, span),
        spreader.alongside(amount, usage, span),
        spreader.overCovered(
          amount,
          usage.filter((day) => day.amount > 0n),
          span,
        ),
      ]) {
        expect(sumOf(shares, (share) => share.amount)).toBe(amount);
        expect(shares.filter((share) => roundMoney(share.amount, currency) !== share.amount)).toEqual([]);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

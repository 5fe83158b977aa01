import { type Exact, exact, greatest, least, sum, to18, ZERO } from "./exact.js";
import type { PriceDocument } from "./inputs.js";

function percentageOf(price: PriceDocument, value: Exact): Exact {
  if (value.lt(0)) return percentageOf(price, value.neg()).neg();
  let cost = value
    .times(price.rate ?? 0)
    .div(100)
    .plus(price.perEvent ?? 0);
  if (price.eventMinimum !== undefined) cost = greatest(cost, exact(price.eventMinimum));
  if (price.eventMaximum !== undefined) cost = least(cost, exact(price.eventMaximum));
  return cost;
}

/** What a billable quantity costs. `values` are the events' own, for a percentage. */
export function priceOf(
  price: PriceDocument,
  billable: Exact,
  values: Exact[],
  prorate: (whole: Exact) => Exact,
): Exact {
  const per = price.per ?? 1;
  const tiers = price.tiers ?? [];
  const reached = tiers.findIndex(({ upTo }) => upTo === null || billable.lte(upTo));
  switch (price.model) {
    case "flat":
      return prorate(exact(price.amount ?? 0));
    case "unit":
      return to18(billable.times(price.unitAmount ?? 0).div(per));
    case "volume": {
      const { unitAmount = 0, flatAmount = 0 } = tiers[reached];
      return to18(billable.times(unitAmount).div(per).plus(flatAmount));
    }
    case "graduated": {
      const entered = tiers.slice(0, reached + 1);
      const usage = entered.map(({ upTo, unitAmount = 0 }, index) =>
        least(billable, exact(upTo ?? billable))
          .minus(tiers[index - 1]?.upTo ?? 0)
          .times(unitAmount),
      );
      return to18(
        sum(usage)
          .div(per)
          .plus(sum(entered.map(({ flatAmount = 0 }) => exact(flatAmount)))),
      );
    }
    case "package": {
      const started = greatest(billable.minus(price.freeUnits ?? 0), ZERO)
        .div(price.size ?? 1)
        .ceil();
      return to18(started.times(price.amount ?? 0));
    }
    case "percentage":
      return to18(sum(values.map((value) => percentageOf(price, value))));
    default:
      throw new Error(`unknown price model ${price.model}`);
  }
}

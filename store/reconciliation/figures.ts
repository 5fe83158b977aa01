import { byKey, type Decimal, formatDecimal } from "../../domain/values/index.js";
import type { Books, Page } from "./books.js";
import { readsType } from "./check-lines.js";
import type { Figures, Money } from "./report-schema.js";

interface Amounts {
  readonly cost: Decimal;
  readonly wallet: Decimal;
}

const NO_AMOUNTS: Amounts = { cost: 0n, wallet: 0n };

/** Of the records before the horizon, by event time. The facts are added a page at a time. */
export class FigureSums {
  readonly #byCurrency = new Map<string, Amounts>();
  readonly #counts = { all: 0, replayed: 0, withoutEvent: 0 };
  #revision = 0;
  #derived = 0n;
  #billable = 0n;

  add(page: Page): void {
    const type = page.scope.eventCode;
    for (const { revision } of page.periods) this.#revision = Math.max(this.#revision, revision);
    for (const { eventCode, meter, currency, replayed, revision, sums } of page.contexts) {
      // A correction has no event, and belongs to the type that its meter reads.
      if (type !== undefined && !(eventCode === null ? readsType(page, meter, type) : eventCode === type)) continue;
      for (const part of sums.filter(({ settled, inWindow }) => settled && inWindow)) {
        const { cost, wallet } = this.#byCurrency.get(currency) ?? NO_AMOUNTS;
        this.#byCurrency.set(currency, { cost: cost + part.cost, wallet: wallet + part.wallet });
        this.#counts.all += part.facts;
        if (replayed) this.#counts.replayed += part.facts;
        if (eventCode === null) this.#counts.withoutEvent += part.facts;
        this.#revision = Math.max(this.#revision, revision);
        this.#derived += part.derived;
        this.#billable += part.billable;
      }
    }
  }

  async finish(books: Books): Promise<Figures> {
    const { events, rawQuantity, ratedByReplay, unratedByReplay, revision } = await countEvents(books);
    const { all: factCount, replayed, withoutEvent } = this.#counts;
    const currencies = [...this.#byCurrency].sort(byKey);
    const [currency = null, amounts = NO_AMOUNTS] = currencies[0] ?? [];
    return {
      events,
      rawQuantity,
      factCount,
      replayedFactCount: replayed,
      highestRevision: Math.max(this.#revision, revision),
      derivedQuantity: formatDecimal(this.#derived),
      billableQuantity: formatDecimal(this.#billable),
      ...(currencies.length > 1
        ? { currency: null, totalCost: null, walletDebitAmount: null, accruedAmount: null }
        : { currency, ...moneyOf(amounts) }),
      byCurrency: Object.fromEntries(currencies.map(([code, own]) => [code, moneyOf(own)])),
      eventFactDelta: factCount - events.read,
      deltaExplanation: {
        notRated: events.rated - events.read,
        ratedByReplay: 0 - ratedByReplay,
        unratedByReplay,
        furtherLines: factCount - withoutEvent - (events.rated - ratedByReplay + unratedByReplay),
        withoutEvent,
      },
    };
  }
}

function moneyOf({ cost, wallet }: Amounts): Money {
  return {
    totalCost: formatDecimal(cost),
    walletDebitAmount: formatDecimal(wallet),
    accruedAmount: formatDecimal(cost - wallet),
  };
}

type EventFigures = Pick<Figures, "events" | "rawQuantity"> &
  Record<"ratedByReplay" | "unratedByReplay" | "revision", number>;

async function countEvents({ audit }: Books): Promise<EventFigures> {
  const events = { read: 0, rated: 0, unrated: 0, duplicate: 0, rejected: 0 };
  let revision = 0;
  let [quantity, ratedByReplay, unratedByReplay] = [0n, 0, 0];
  for (const row of await audit.countEvents()) {
    events.read += row.count;
    events[row.status] += row.count;
    revision = Math.max(revision, row.revision);
    if (row.status === "rated") quantity += row.quantity;
    if (row.status === "rated" && !row.ratedLive) ratedByReplay += row.count;
    if (row.status !== "rated" && row.ratedLive) unratedByReplay += row.count;
  }
  return { events, rawQuantity: formatDecimal(quantity), ratedByReplay, unratedByReplay, revision };
}

import type { Account, Period } from "../../domain/accounts/index.js";
import { type AuditEvent, type EventPass, Levels, type Span } from "../../domain/audit/index.js";
import { gaugeKey } from "../../domain/billing/index.js";
import type { MeterSpec } from "../../domain/metering/index.js";
import { levelsBefore } from "../gauges/index.js";
import { historyIn } from "../history/index.js";
import type { Page } from "./books.js";

interface Earlier {
  readonly levels: Levels;
  reachedUs: number;
}

/** The events of one customer that set levels and are not rated in the period at hand. Ask for periods in order. */
export class LevelEvents {
  /** By the meter and its charge's groups: the levels as they stood at `reachedUs`. */
  readonly #earlier = new Map<string, Earlier>();

  constructor(
    private readonly books: Page,
    private readonly account: Account,
  ) {}

  /** Adds them to a pass over the period's rated events. */
  async among(rated: EventPass, { startUs, endUs }: Period, spans: readonly Span[]): Promise<EventPass> {
    const counted = spans.flatMap(({ charges }) => [...charges.values()].map(({ counts }) => counts));
    const carried = new Set<AuditEvent>();
    const types = new Set<string>();
    for (const { meter, groupBy } of counted) {
      if (meter?.aggregation !== "timeWeighted") continue;
      types.add(meter.event);
      const key = JSON.stringify([meter, groupBy], (_, value) => (typeof value === "bigint" ? `${value}` : value));
      const earlier = await this.#pastArchived(meter, groupBy, startUs, this.#earlier.get(key));
      await this.#read(earlier.reachedUs, startUs, (event) => earlier.levels.set(event));
      this.#earlier.set(key, Object.assign(earlier, { reachedUs: startUs }));
      for (const { by } of earlier.levels.standing()) carried.add(by);
    }
    if (types.size === 0) return rated;
    const others = [...carried].sort((a, b) => a.timeUs - b.timeUs);
    await this.#read(startUs, endUs, (event, isRated) => !isRated && types.has(event.type) && others.push(event));
    return async (visit) => {
      let next = 0;
      const visitUpTo = (timeUs: number): void => {
        while ((others[next]?.timeUs ?? Infinity) < timeUs) visit(others[next++] as AuditEvent);
      };
      await rated((event) => {
        visitUpTo(event.timeUs);
        visit(event);
      });
      visitUpTo(endUs);
    };
  }

  /** Where events on the way to a time are archived, it goes on from the stored levels after them. */
  async #pastArchived(spec: MeterSpec, groupBy: readonly string[], toUs: number, known?: Earlier): Promise<Earlier> {
    const { tx, archived } = this.books;
    const months = (archived.get(this.account.customer) ?? []).filter(({ fromUs }) => fromUs < toUs);
    const reachedUs = months.reduce((us, month) => Math.max(us, month.toUs), 0);
    if (known && known.reachedUs >= reachedUs) return known;
    const levels = new Levels(spec, groupBy);
    if (reachedUs > 0) {
      const gauge = gaugeKey(spec, groupBy);
      await levelsBefore(tx, this.account.customer, [gauge], reachedUs, ({ event }) =>
        levels.set({ ...event, onlyLevel: true }),
      );
    }
    return { levels, reachedUs };
  }

  async #read(sinceUs: number, toUs: number, visit: (event: AuditEvent, isRated: boolean) => void): Promise<void> {
    const { customer, erasedBeforeUs } = this.account;
    const fromUs = Math.max(sinceUs, erasedBeforeUs);
    if (fromUs >= toUs) return;
    const { tx, horizon } = this.books;
    const offsets = horizon.lanes.map(({ offset }) => offset);
    await historyIn(tx).events.eachBillable({ customer, fromUs, toUs }, offsets, true, (stored) =>
      visit({ ...stored.event, onlyLevel: true }, stored.rated),
    );
  }
}

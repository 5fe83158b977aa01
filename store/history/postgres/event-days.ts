import { DAY_US, formatInstant } from "../../../domain/values/index.js";
import { later, type Sql } from "../../../infra/db/database.js";
import { insertRows } from "../../../infra/db/rows.js";
import { EventOffsets } from "./event-offsets.js";

/** How many of a batch's records each day has, and where. Postgres keeps this whichever back end has the records. */
export class EventDays {
  readonly #counts = new Map<number, number>();
  readonly #offsets = new EventOffsets();

  /** Counted from 1970. */
  get days(): Iterable<number> {
    return this.#counts.keys();
  }

  /** In order of offset. */
  add(timeUs: number, offset: number): void {
    const day = Math.floor(timeUs / DAY_US);
    this.#offsets.add(timeUs, offset);
    this.#counts.set(day, (this.#counts.get(day) ?? 0) + 1);
  }

  async store(tx: Sql, lane: number): Promise<void> {
    await this.#offsets.store(tx, lane);
    await insertRows(
      later(tx),
      "daily_events",
      [...this.#counts],
      {
        day: ["timestamptz", ([day]) => formatInstant(day * DAY_US)],
        lane: ["int", () => lane],
        records: ["bigint", ([, count]) => count],
      },
      "on conflict (day, lane) do update set records = daily_events.records + excluded.records",
    );
  }
}

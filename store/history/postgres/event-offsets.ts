import { DAY_US, formatInstant, HOUR_US } from "../../../domain/values/index.js";
import { later, type Sql } from "../../../infra/db/database.js";
import { insertRows } from "../../../infra/db/rows.js";

const UNITS_US = { hour: HOUR_US, day: DAY_US } as const;

interface Stretch {
  readonly unit: keyof typeof UNITS_US;
  readonly startUs: number;
  readonly first: number;
  last: number;
}

/**
 * Where in its lane a batch has the records of each hour and day of event time. Records come nearly in order of time, so
 * this lets the index by customer and offset find a span's events, at no cost for each of them.
 */
export class EventOffsets {
  readonly #stretches = { hour: new Map<number, Stretch>(), day: new Map<number, Stretch>() };

  /** In order of offset. */
  add(timeUs: number, offset: number): void {
    this.#note("hour", timeUs, offset);
    this.#note("day", timeUs, offset);
  }

  async store(tx: Sql, lane: number): Promise<void> {
    await insertRows(
      later(tx),
      "event_offsets",
      [...this.#stretches.hour.values(), ...this.#stretches.day.values()],
      {
        unit: ["text", ({ unit }) => unit],
        start_at: ["timestamptz", ({ startUs }) => formatInstant(startUs)],
        lane: ["int", () => lane],
        first_offset: ["bigint", ({ first }) => first],
        last_offset: ["bigint", ({ last }) => last],
      },
      `on conflict (unit, start_at, lane) do update set
         first_offset = least(event_offsets.first_offset, excluded.first_offset),
         last_offset = greatest(event_offsets.last_offset, excluded.last_offset)`,
    );
  }

  #note(unit: Stretch["unit"], timeUs: number, offset: number): void {
    const index = Math.floor(timeUs / UNITS_US[unit]);
    const known = this.#stretches[unit].get(index);
    if (known) known.last = offset;
    else this.#stretches[unit].set(index, { unit, startUs: index * UNITS_US[unit], first: offset, last: offset });
  }
}

/** A `select` of `lane`, `first_offset` and `last_offset`, several to a lane, that cover the records of a span. */
export function offsetsWithin(from: string, to: string): string {
  const unit = `case when ${to} <= ${from} + interval '2 days' then 'hour' else 'day' end`;
  return `select lane, first_offset, last_offset from event_offsets
    where unit = ${unit} and start_at >= date_trunc(${unit}, ${from}, 'UTC') and start_at < ${to}`;
}

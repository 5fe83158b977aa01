import { DAY_US, formatInstant } from "../../../domain/values/index.js";
import type { Needs } from "../../needs.js";

const RECENT_MONTHS = 3;
const RECENT_YEARS = 4;

/**
 * Creates a table's partitions: the coming month's ahead of need, and any other when a row first needs it. Every
 * partition slows the queries that cannot rule it out, so rows that come late get few: one for each of the last years,
 * and one for all before those.
 */
export class MonthPartitions {
  readonly #coveredDays = new Set<number>();

  constructor(
    private readonly needs: Needs<"db" | "clock">,
    private readonly table: "event_blocks" | "fact_blocks",
  ) {}

  /** Call it outside any transaction. Days are counted from 1970. */
  async cover(days: Iterable<number>): Promise<void> {
    const { db, clock } = this.needs;
    const today = Math.floor(clock.nowUs() / DAY_US);
    const missing = [...days, today + 28].filter((day) => !this.#coveredDays.has(day));
    for (const month of new Set(missing.map(monthOf))) {
      const bounds = [month, ...widestFor(month, monthOf(today))].map(startOf);
      await db.query("select ensure_month($1, $2, $3, $4)", [this.table, ...bounds]);
    }
    for (const day of missing) this.#coveredDays.add(day);
  }

  /** After a failure, which may be that a partition is gone. */
  forget(): void {
    this.#coveredDays.clear();
  }
}

/** Months are counted from January 1970. */
function monthOf(day: number): number {
  const date = new Date((day * DAY_US) / 1000);
  return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
}

function startOf(month: number): string {
  return formatInstant(Date.UTC(1970, month) * 1000);
}

function widestFor(month: number, current: number): [from: number, to: number] {
  const firstRecent = current - RECENT_MONTHS;
  if (month >= firstRecent) return [month, month + 1];
  const [january, firstYear] = [month - (month % 12), current - (current % 12) - RECENT_YEARS * 12];
  return month < firstYear ? [0, firstYear] : [january, Math.min(january + 12, firstRecent)];
}

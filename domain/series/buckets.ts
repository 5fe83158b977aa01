import { usOf, zoned } from "../calendar/index.js";
import { DAY_US, HOUR_US, type Interval } from "../values/index.js";

export const BUCKET_UNITS = ["hour", "day", "month"] as const;
export type BucketUnit = (typeof BUCKET_UNITS)[number];

const TYPICAL_US: Readonly<Record<BucketUnit, number>> = { hour: HOUR_US, day: DAY_US, month: 30.436875 * DAY_US };
const NEVER: Interval = { fromUs: 0, toUs: 0 };

/** The hours, days or months of a time zone's clocks. An hour that the clocks repeat is two buckets. */
export class Buckets {
  #last = NEVER;
  /** Between two changes of the clocks. */
  #steady = { ...NEVER, offsetUs: 0 };

  constructor(
    readonly timezone: string,
    readonly unit: BucketUnit,
  ) {}

  at(timeUs: number): Interval {
    if (!holds(this.#last, timeUs)) this.#last = this.unit === "hour" ? this.#hourAt(timeUs) : this.#datesAt(timeUs);
    return this.#last;
  }

  /** How many a span has, to within one, without going through them. */
  countIn({ fromUs, toUs }: Interval): number {
    return Math.ceil((toUs - fromUs) / TYPICAL_US[this.unit]);
  }

  /** The span's start, each start of a bucket within it, and its end. */
  edgesIn({ fromUs, toUs }: Interval): number[] {
    const edges: number[] = [];
    for (let us = fromUs; us < toUs; us = this.at(us).toUs) edges.push(us);
    return [...edges, toUs];
  }

  #hourAt(timeUs: number): Interval {
    if (!holds(this.#steady, timeUs)) {
      const local = zoned(timeUs, this.timezone);
      const [last, next] = [
        local
          .add({ seconds: 1 })
          .round({ smallestUnit: "second", roundingMode: "floor" })
          .getTimeZoneTransition("previous"),
        local.getTimeZoneTransition("next"),
      ];
      const offsetUs = local.offsetNanoseconds / 1000;
      this.#steady = { fromUs: last ? usOf(last) : -Infinity, toUs: next ? usOf(next) : Infinity, offsetUs };
    }
    const { fromUs, toUs, offsetUs } = this.#steady;
    const startUs = Math.floor((timeUs + offsetUs) / HOUR_US) * HOUR_US - offsetUs;
    return { fromUs: Math.max(startUs, fromUs), toUs: Math.min(startUs + HOUR_US, toUs) };
  }

  #datesAt(timeUs: number): Interval {
    const date = zoned(timeUs, this.timezone).toPlainDate();
    const first = this.unit === "day" ? date : date.with({ day: 1 });
    const startOf = (later: number): number =>
      usOf(first.add({ [`${this.unit}s`]: later }).toZonedDateTime(this.timezone));
    // Clocks that go back just after midnight show a date again once the next has begun.
    const toUs = startOf(1);
    return timeUs < toUs ? { fromUs: startOf(0), toUs } : { fromUs: toUs, toUs: startOf(2) };
  }
}

export function holds({ fromUs, toUs }: Interval, timeUs: number): boolean {
  return fromUs <= timeUs && timeUs < toUs;
}

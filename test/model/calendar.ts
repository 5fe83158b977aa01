import { Temporal } from "temporal-polyfill";
import { numberOf } from "./exact.js";
import type { CatalogDocument, SubscriptionDocument } from "./inputs.js";

/** Microseconds since 1970, or undefined for what is not a time. */
export function timeOf(value: unknown): bigint | undefined {
  const epoch = numberOf(value);
  if (epoch)
    return BigInt(
      epoch
        .times(epoch.gte("1e11") ? 1e3 : 1e6)
        .floor()
        .toFixed(),
    );
  if (typeof value !== "string") return undefined;
  const text = value.length === 10 ? `${value}T00:00:00` : value;
  try {
    return Temporal.Instant.from(/(z|[+-]\d\d:\d\d)$/i.test(text) ? text : `${text}Z`).epochNanoseconds / 1000n;
  } catch {
    return undefined;
  }
}

export function instant(text: string): bigint {
  const time = timeOf(text);
  if (time === undefined) throw new Error(`not a time: ${text}`);
  return time;
}

export const isoText = (time: bigint): string => new Temporal.Instant(time * 1000n).toString();

export interface ServicePeriod {
  plan: string;
  subscription?: SubscriptionDocument;
  start: bigint;
  end: bigint;
  /** The length of the whole period of which this may be a part. */
  wholeLength: bigint;
}

interface Stretch {
  plan: string;
  subscription?: SubscriptionDocument;
  anchor: Temporal.ZonedDateTime;
  start: bigint;
  end: bigint;
}

const later = (a: bigint, b: bigint): bigint => (a - b > 0n ? a : b);
const earlier = (a: bigint, b: bigint): bigint => a + b - later(a, b);

const FOREVER = instant("9000-01-01");
/** A Monday that starts a year, so that one anchor serves every calendar period. */
const CALENDAR_ANCHOR = Temporal.ZonedDateTime.from("1996-01-01T00:00[UTC]");
const STEPS: Record<string, [unit: string, count: number, roughHours: number]> = {
  hour: ["hours", 1, 1],
  day: ["days", 1, 24],
  week: ["days", 7, 168],
  month: ["months", 1, 730.5],
  quarter: ["months", 3, 2191.5],
  year: ["months", 12, 8766],
};

/** One customer's periods: those of their subscriptions, and the default plan's in the gaps. */
export class Calendar {
  private readonly stretches: Stretch[] = [];
  private readonly known: ServicePeriod[] = [];

  constructor(
    private readonly catalog: CatalogDocument,
    subscriptions: readonly SubscriptionDocument[],
  ) {
    const ordered = subscriptions.toSorted((a, b) => Number(instant(a.start) - instant(b.start)));
    const subscribed: Stretch[] = [];
    for (const subscription of ordered) {
      const start = instant(subscription.start);
      const previous = subscribed.at(-1);
      const takesOver = previous !== undefined && previous.end >= start;
      const zone = subscription.timezone ?? (takesOver ? previous.anchor.timeZoneId : "UTC");
      const anchor = takesOver ? previous.anchor.withTimeZone(zone) : new Temporal.ZonedDateTime(start * 1000n, zone);
      if (takesOver) previous.end = start;
      const end = subscription.end ? instant(subscription.end) : FOREVER;
      subscribed.push({ plan: subscription.plan, subscription, anchor, start, end });
    }
    let start = 0n;
    for (const next of [...subscribed, undefined]) {
      const gap = { anchor: CALENDAR_ANCHOR, start, end: next?.start ?? FOREVER };
      if (catalog.defaultPlan) this.stretches.push({ plan: catalog.defaultPlan, ...gap });
      if (next) this.stretches.push(next);
      start = next?.end ?? FOREVER;
    }
  }

  periodAt(time: bigint): ServicePeriod | undefined {
    const holds = ({ start, end }: { start: bigint; end: bigint }) => start <= time && time < end;
    const known = this.known.find(holds);
    const stretch = this.stretches.find(holds);
    if (known || !stretch) return known;
    const [unit, count, roughHours] = STEPS[this.catalog.plans[stretch.plan].period ?? "month"];
    const edge = (n: number) => stretch.anchor.add({ [unit]: n * count }).epochNanoseconds / 1000n;
    let n = Math.floor(Number(time - edge(0)) / (roughHours * 3.6e9));
    while (edge(n) > time) n -= 1;
    while (edge(n + 1) <= time) n += 1;
    const [from, to] = [edge(n), edge(n + 1)];
    const period = {
      plan: stretch.plan,
      subscription: stretch.subscription,
      start: later(from, stretch.start),
      end: earlier(to, stretch.end),
      wholeLength: to - from,
    };
    this.known.push(period);
    return period;
  }

  *subscribedPeriodsBefore(limit: bigint): Generator<ServicePeriod> {
    for (const { subscription, start, end } of this.stretches) {
      for (let time = start; subscription && time < end && time < limit; ) {
        const period = this.periodAt(time) as ServicePeriod;
        yield period;
        time = period.end;
      }
    }
  }
}

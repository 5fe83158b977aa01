import { groupOf, planOf, priceAt } from "./bill-period.js";
import { type Calendar, instant, isoText, type ServicePeriod, timeOf } from "./calendar.js";
import { numberOf } from "./exact.js";
import type { CatalogDocument, EventIdentity, ModelInputs } from "./inputs.js";
import { label, matches, type Properties, type Reading, read } from "./measure.js";

export type Verdict = "rated" | "unrated" | "duplicate" | "rejected";

export interface PeriodUsage {
  customer: string;
  period: ServicePeriod;
  catalog: CatalogDocument;
  readings: Map<string, Reading[]>;
  ratedEvents: number;
}

interface ValidEvent extends EventIdentity {
  time: bigint;
  quantity: unknown;
  properties: Properties;
}

const EARLIEST = instant("2000-01-01");
const DAY_MICROS = 86_400_000_000n;

const identityOf = ({ customer, source, type, id }: EventIdentity) =>
  JSON.stringify([customer, source ?? "", type, `${id}`]);
const isObject = (value: unknown): value is Properties =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function holdsNul(value: unknown): boolean {
  if (typeof value === "string") return value.includes("\0");
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(holdsNul);
}

function validate(record: unknown, arrival: bigint): ValidEvent | undefined {
  if (!isObject(record) || holdsNul(record)) return undefined;
  const named = [record.id, record.customer, record.type].every((name) => typeof name === "string" && name !== "");
  const time = record.time === undefined || record.time === null ? arrival : timeOf(record.time);
  const properties = record.properties ?? {};
  if (!named || !isObject(properties) || time === undefined) return undefined;
  if (time < EARLIEST || time > arrival + DAY_MICROS) return undefined;
  if (label(record.quantity) !== null && !numberOf(record.quantity)) return undefined;
  return { ...(record as unknown as ValidEvent), time, properties };
}

function contentOf({ quantity, properties }: ValidEvent): string {
  const present = Object.keys(properties).filter((name) => label(properties[name]) !== null);
  return JSON.stringify([numberOf(quantity), present.sort().map((name) => [name, label(properties[name])])]);
}

/** Gives every record its verdict, and sorts the rated ones into customer-periods. */
export class Judge {
  readonly usage = new Map<ServicePeriod, PeriodUsage>();
  private readonly seen = new Map<string, string>();
  private readonly voided: Set<string>;
  private readonly arrival: bigint;

  constructor(
    private readonly inputs: ModelInputs,
    private readonly calendarOf: (customer: string) => Calendar,
  ) {
    this.voided = new Set(inputs.voided?.map(identityOf));
    this.arrival = instant(inputs.arrival ?? new Date().toISOString());
  }

  usageIn(customer: string, period: ServicePeriod): PeriodUsage {
    const known = this.usage.get(period);
    if (known) return known;
    const catalog = this.inputs.catalogFor?.(customer, isoText(period.start)) ?? this.inputs.catalog;
    const usage = { customer, period, catalog, readings: new Map(), ratedEvents: 0 };
    this.usage.set(period, usage);
    return usage;
  }

  judge(record: unknown): Verdict {
    const event = validate(record, this.arrival);
    if (!event) return "rejected";
    const period = this.calendarOf(event.customer).periodAt(event.time);
    const usage = period && this.usageIn(event.customer, period);
    const byMeter = new Map<string, Reading>();
    for (const [name, meter] of Object.entries((usage ?? this.inputs).catalog.meters ?? {})) {
      if (meter.event !== event.type || !matches(meter.where, event.properties)) continue;
      const reading = read(meter, event.time, event.quantity, event.properties);
      if (!reading) return "rejected";
      byMeter.set(name, reading);
    }

    const [identity, content] = [identityOf(event), contentOf(event)];
    if (this.seen.has(identity)) return this.seen.get(identity) === content ? "duplicate" : "rejected";
    this.seen.set(identity, content);
    if (!usage) return "unrated";

    const fed = Object.entries(planOf(usage.catalog, usage.period).charges ?? {}).flatMap(([name, charge]) => {
      const reading = charge.enabled === false ? undefined : byMeter.get(charge.meter ?? name);
      return reading && priceAt(charge, groupOf(charge, event.properties), event.time) ? [{ name, reading }] : [];
    });
    if (fed.length === 0) return "unrated";
    if (this.voided.has(identity)) return "rated";
    for (const { name, reading } of fed) {
      if (!usage.readings.get(name)?.push(reading)) usage.readings.set(name, [reading]);
    }
    usage.ratedEvents += 1;
    return "rated";
  }
}

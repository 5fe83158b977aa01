import { priceFor } from "../../domain/audit/charge-terms.js";
import {
  type AuditEvent,
  holds,
  propertyOf,
  readEvent,
  type Span,
  timelineOf,
  toDecimal,
} from "../../domain/audit/index.js";
import { textOf } from "../../domain/values/index.js";
import { instant, timeOf } from "./calendar.js";
import type { Customer } from "./customer.js";
import { numberOf } from "./exact.js";
import type { EventIdentity, ModelInputs } from "./inputs.js";

export type Verdict = "rated" | "unrated" | "duplicate" | "rejected";

const EARLIEST = instant("2000-01-01");
const DAY_MICROS = 86_400_000_000n;

const identityOf = ({ customer, source, type, id }: EventIdentity) =>
  JSON.stringify([customer, source ?? "", type, `${id}`]);
const isObject = (value: unknown): value is Record<string, never> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function holdsNul(value: unknown): boolean {
  if (typeof value === "string") return value.includes("\0");
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(holdsNul);
}

function validate(record: unknown, arrival: bigint): (AuditEvent & EventIdentity) | undefined {
  if (!isObject(record) || holdsNul(record)) return undefined;
  const { id, customer, type, source = "" } = record;
  const named = [id, customer, type].every((name) => typeof name === "string" && name !== "");
  const time = record.time === undefined || record.time === null ? arrival : timeOf(record.time);
  const properties = record.properties ?? {};
  if (!named || !isObject(properties) || time === undefined) return undefined;
  if (time < EARLIEST || time > arrival + DAY_MICROS) return undefined;
  const quantity = numberOf(record.quantity);
  if (textOf(record.quantity) !== null && !quantity) return undefined;
  return { id, customer, type, source, timeUs: Number(time), quantity: quantity && toDecimal(quantity), properties };
}

function contentOf({ quantity, properties }: AuditEvent): string {
  const present = Object.keys(properties).filter((name) => textOf(properties[name]) !== null);
  return JSON.stringify([`${quantity}`, present.sort().map((name) => [name, textOf(properties[name])])]);
}

/** Gives every record its verdict, and puts the rated ones in their customers' cycles. */
export function judgeEvents(inputs: ModelInputs, customerNamed: (name: string) => Customer): Verdict[] {
  const seen = new Map<string, string>();
  const voided = new Set(inputs.voided?.map(identityOf));
  const arrival = instant(inputs.arrival ?? new Date().toISOString());
  return inputs.events.map((record) => {
    const event = validate(record, arrival);
    if (!event) return "rejected";
    const customer = customerNamed(event.customer);
    const billed = customer.cycleAt(event.timeUs);
    const inEffect = timelineOf(customer.agreement).findLast(({ effectiveUs }) => effectiveUs <= event.timeUs);
    const span = billed?.spans.find((each) => holds(each, event.timeUs));
    const meters =
      span?.meters.find((each) => holds(each, event.timeUs))?.specs ?? Object.values(inEffect?.spec.meters ?? {});
    if (meters.some((meter) => readEvent(meter, event) === "unreadable")) return "rejected";

    const [identity, content] = [identityOf(event), contentOf(event)];
    if (seen.has(identity)) return seen.get(identity) === content ? "duplicate" : "rejected";
    seen.set(identity, content);
    const isRated = billed && span && feedsCharge(span, event);
    if (!voided.has(identity)) customer.standing.push(event);
    if (!isRated) return "unrated";
    if (!voided.has(identity)) billed.events.push(event);
    return "rated";
  });
}

function feedsCharge({ charges }: Span, event: AuditEvent): boolean {
  return [...charges.values()].some((terms) => {
    const { meter, groupBy } = terms.counts;
    const group = Object.fromEntries(groupBy.map((name) => [name, textOf(propertyOf(event, name))]));
    return meter && readEvent(meter, event) && priceFor(terms, group, event.timeUs);
  });
}

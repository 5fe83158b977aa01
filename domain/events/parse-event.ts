import {
  DAY_US,
  isJsonObject,
  type Json,
  type JsonObject,
  LATEST_US,
  parseDecimal,
  parseInstant,
  textOf,
} from "../values/index.js";
import { EVENT_LIMITS, type EventIdentity, type UsageEvent } from "./event.js";
import { excerpt, Rejection } from "./verdict.js";

const EARLIEST_US = Date.UTC(2000, 0, 1) * 1000;
/** Days since 1900, from 1982 to 2064. It is not read as a date: some workbooks count from 1904. */
const DAY_NUMBER = /^[3-5]\d{4}([.,]\d+)?$/;
const NAMES = ["id", "customer", "type", "source"] as const;
const NO_PROPERTIES: JsonObject = {};

/** What a sender calls an event's fields, for the messages that it gets. */
export type FieldNames = Readonly<Record<(typeof NAMES)[number] | "time" | "quantity" | "properties", string>>;

export const OWN_NAMES: FieldNames = {
  id: "id",
  customer: "customer",
  type: "type",
  source: "source",
  time: "time",
  quantity: "quantity",
  properties: "properties",
};

/** Checks everything about an event that needs no catalog, except its size in bytes. Null and "" mean missing. */
export function parseEvent(value: unknown, arrivedUs: number): UsageEvent | Rejection {
  return parseRenamedEvent(value, arrivedUs, OWN_NAMES);
}

/** As `parseEvent`, for fields that were taken from another format. */
export function parseRenamedEvent(value: unknown, arrivedUs: number, names: FieldNames): UsageEvent | Rejection {
  if (!isJsonObject(value)) return new Rejection("malformed", "An event must be a JSON object");
  const event = findUnstorable(value, 1) ?? readFields(value, arrivedUs, names);
  return event instanceof Rejection ? new Rejection(event.code, event.message, readableIdentity(value)) : event;
}

function readFields(value: JsonObject, arrivedUs: number, names: FieldNames): UsageEvent | Rejection {
  const id = readName(value.id, names.id);
  if (id instanceof Rejection) return id;
  const customer = readName(value.customer, names.customer);
  if (customer instanceof Rejection) return customer;
  const type = readName(value.type, names.type);
  if (type instanceof Rejection) return type;
  const source = isMissing(value.source) ? "" : readName(value.source, names.source);
  if (source instanceof Rejection) return source;

  const timeUs = isMissing(value.time) ? arrivedUs : parseInstant(value.time);
  if (timeUs === undefined)
    return badTime("invalidTime", names.time, value.time, "not RFC 3339, epoch seconds, milliseconds or microseconds");
  if (timeUs < EARLIEST_US || timeUs > Math.min(arrivedUs + DAY_US, LATEST_US)) {
    const fault = timeUs < EARLIEST_US ? "before the year 2000" : "more than 24 hours after its arrival";
    return badTime("timeOutOfRange", names.time, value.time, fault);
  }
  const quantity = parseDecimal(value.quantity);
  if (quantity === undefined && !isMissing(value.quantity)) return notANumber(names.quantity, value.quantity);
  const properties = value.properties ?? NO_PROPERTIES;
  if (!isJsonObject(properties)) return new Rejection("invalidField", `${names.properties} must be an object`);
  const leases = value.leases ?? undefined;
  if (leases !== undefined && !isLeases(leases)) {
    return new Rejection("invalidField", "leases must be an object of meter names and lease ids");
  }
  return { id, customer, type, source, timeUs, quantity, properties, leases };
}

function badTime(
  code: "invalidTime" | "timeOutOfRange",
  name: string,
  time: Json | undefined,
  fault: string,
): Rejection {
  const cause =
    typeof time !== "object" && DAY_NUMBER.test(String(time))
      ? "looks like a spreadsheet's day number. Format the column as a date, such as 2026-01-31 14:05, and save it again"
      : `is ${fault}`;
  return new Rejection(code, `${name} ${excerpt(time)} ${cause}`);
}

export function notANumber(name: string, value: unknown): Rejection {
  const message = `${name} ${excerpt(value)} is not a finite number with at most 20 digits before the point`;
  return new Rejection("invalidNumber", message);
}

export function isMissing(value: Json | undefined): value is undefined | null | "" {
  return value === undefined || value === null || value === "";
}

function isLeases(value: Json): value is Readonly<Record<string, string>> {
  return isJsonObject(value) && Object.values(value).every((id) => typeof id === "string");
}

function readName(value: Json | undefined, field: string): string | Rejection {
  if (isMissing(value)) return new Rejection("missingField", `${field} is required`);
  const text = typeof value === "number" ? textOf(value) : value;
  if (typeof text !== "string") return new Rejection("invalidField", `${field} must be a string`);
  if (text.length > EVENT_LIMITS.nameLength && [...text].length > EVENT_LIMITS.nameLength) {
    return new Rejection("tooLarge", `${field} is longer than ${EVENT_LIMITS.nameLength} characters`);
  }
  return text;
}

export function readableIdentity(value: JsonObject): Partial<EventIdentity> {
  const names = NAMES.map((field) => [field, readName(value[field], field)] as const);
  return Object.fromEntries(names.filter(([, name]) => typeof name === "string" && !findUnstorable(name, 1)));
}

/** What Postgres would refuse or alter, and nesting past the limit. The outermost object is at depth 1. */
export function findUnstorable(value: Json | undefined, depth: number): Rejection | undefined {
  if (typeof value === "string") {
    if (value.includes("\0")) return new Rejection("nul", "The text holds a NUL character");
    return value.isWellFormed() ? undefined : new Rejection("malformed", "The text holds half of a surrogate pair");
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > EVENT_LIMITS.depth) return new Rejection("tooDeep", `Nesting is more than ${EVENT_LIMITS.depth} deep`);
  // Looking each member up by its key is several times slower, once objects of many shapes have come by.
  const members = Object.values(value);
  let index = 0;
  for (const key of Object.keys(value)) {
    const fault = findUnstorable(key, depth) ?? findUnstorable(members[index++], depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

import { isUtf8 } from "node:buffer";
import type { SchemaElement, SchemaTree } from "hyparquet";
import { excerpt } from "../../../domain/events/index.js";
import { DAY_US, divideFloor, formatInstant, type Json, parseJson } from "../../../domain/values/index.js";
import { fileFault } from "../file-fault.js";

/** Makes what hyparquet decoded into the value that a JSON file would hold. */
export type Converter = (value: never) => Json;

const NANOS_IN = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n } as const;
const LAST_US = Date.UTC(10_000, 0, 1) * 1000;
const OWN_TYPES = /^(?:DECIMAL|DATE|TIME|JSON|BSON|INTERVAL)/;

/** hyparquet rounds decimals to doubles and times to milliseconds, so it is not told which columns those are. */
export function undecorated(element: SchemaElement): SchemaElement {
  return OWN_TYPES.test(typeOf(element)) ? { ...element, converted_type: undefined, logical_type: undefined } : element;
}

/** It follows the shapes in which hyparquet assembles lists, maps and structs. */
export function converterOf(node: SchemaTree, isListItem = false): Converter {
  const convert = contentConverter(node, isListItem);
  if (node.element.repetition_type === "REPEATED") return (values: never[]) => values.map(convert);
  return (value) => (value === null || value === undefined ? null : convert(value));
}

function contentConverter({ element, children }: SchemaTree, isListItem: boolean): Converter {
  const [child] = children;
  if (!child) return leafConverter(element);
  if (typeOf(element) === "VARIANT") {
    throw fileFault(
      "unreadableFile",
      `The column ${excerpt(element.name)} is a VARIANT. Export it as JSON or a struct`,
    );
  }
  if (isListItem && children.length === 1) return converterOf(child);
  if (element.converted_type === "LIST" && child.children.length <= 1) return converterOf(child, true);
  if (element.converted_type === "MAP" && child.children[1]) {
    const convert = converterOf(child.children[1]);
    return (map: Record<string, never>) =>
      Object.fromEntries(Object.entries(map).map(([key, value]) => [key, convert(value)]));
  }
  const members = children.map((member) => [member.element.name, converterOf(member)] as const);
  return (struct: Record<string, never>) =>
    Object.fromEntries(members.map(([name, convert]) => [name, convert(struct[name] as never)]));
}

function leafConverter(element: SchemaElement): Converter {
  const { logical_type: logical } = element;
  const type = typeOf(element);
  if (type === "DECIMAL") {
    const scale = logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0);
    return (value: number | bigint | Uint8Array) => decimalText(value, scale);
  }
  if (type === "DATE") return (days: number) => timeText(days * DAY_US).replace("T00:00:00Z", "");
  if (type.startsWith("TIME") || type === "INT96") {
    const timed = logical?.type === "TIMESTAMP" || logical?.type === "TIME" ? logical : undefined;
    const unit = timed?.unit ?? (type === "INT96" ? "NANOS" : type.endsWith("MILLIS") ? "MILLIS" : "MICROS");
    const isClock = /^TIME(?:_|$)/.test(type);
    return (count: number | bigint) => {
      const text = timeText(Number(divideFloor(BigInt(count) * NANOS_IN[unit], 1000n)));
      if (isClock) return text.slice(11, -1);
      return timed?.isAdjustedToUTC === false ? text.replace("T", " ").replace("Z", "") : text;
    };
  }
  if (type === "JSON") return (bytes: Uint8Array) => parseJson(bufferOf(bytes).toString());
  return element.type === "FLOAT" ? shortestFloat : plain;
}

function typeOf(element: SchemaElement): string {
  return element.logical_type?.type ?? element.converted_type ?? element.type ?? "";
}

function plain(value: Json | bigint | Uint8Array): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Uint8Array)
    return bufferOf(value).toString(isUtf8(value) && !value.includes(0) ? "utf8" : "hex");
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

/** A 32-bit 0.1 is 0.1, and not the 0.10000000149011612 that it widens to. */
function shortestFloat(value: number): Json {
  for (let digits = 6; digits <= 9 && Number.isFinite(value) && !Number.isSafeInteger(value); digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return plain(value);
}

export function decimalText(value: number | bigint | Uint8Array, scale: number): string {
  const unscaled =
    value instanceof Uint8Array
      ? BigInt.asIntN(value.length * 8, BigInt(`0x0${bufferOf(value).toString("hex")}`))
      : BigInt(value);
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  const point = digits.length - scale;
  const fraction = digits.slice(point).replace(/0+$/, "");
  return `${unscaled < 0n ? "-" : ""}${digits.slice(0, point)}${fraction && `.${fraction}`}`;
}

/** Databases write "infinity" as the largest count, which no calendar holds. */
function timeText(us: number): string {
  return Math.abs(us) < LAST_US ? formatInstant(us) : `${us < 0 ? "-" : ""}infinity`;
}

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

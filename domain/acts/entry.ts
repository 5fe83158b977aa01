import { formatInstant, grouped, isJsonObject, type Json, type JsonObject } from "../values/index.js";

/** What one thing was before an act and after it. Null is that it did not exist. */
export interface Change {
  /** `KIND:ID`, such as `grant:welcome`. */
  readonly target: string;
  readonly customer: string | null;
  readonly before: JsonObject | null;
  readonly after: JsonObject | null;
}

/** One write of a row. */
export interface Write extends Omit<Change, "target"> {
  readonly kind: string;
  readonly id: string;
}

const MAX_ITEMS = 100;
const MAX_CHARS = 2000;

/** Each thing once, from its first state to its last. Those of the action's own kind come first. */
export function changesOf(action: string, writes: readonly Write[]): Change[] {
  const things = grouped(writes, ({ kind, id, customer }) => JSON.stringify([kind, id, customer]));
  const changes = [...things.values()].map((own): Change => {
    const [{ kind, id, customer, before }, { after }] = [own[0] as Write, own.at(-1) as Write];
    // A draft has no row of its own.
    const first = before ?? (kind === "invoice" ? { status: "draft" } : null);
    return { target: `${kind}:${id}`, customer, before: shown(kind, first), after: shown(kind, after) };
  });
  const isOwn = ({ target }: Change): number => Number(target.startsWith(`${action.split(".")[0]}:`));
  return changes.sort((a, b) => isOwn(b) - isOwn(a));
}

/** The change that stands for an act. A subscription that it dropped before its start is only a consequence. */
export function mainChange(changes: readonly Change[]): Change {
  const isDropped = ({ after }: Change): boolean =>
    after?.end !== undefined && after.end !== null && after.end === after.start;
  return changes.find((change) => !isDropped(change)) ?? (changes[0] as Change);
}

function shown(kind: string, state: JsonObject | null): JsonObject | null {
  if (state === null) return null;
  const { request, ...rest } = state;
  return abridged(kind === "replay" && isJsonObject(request) ? { ...rest, ...inWords(request) } : state) as JsonObject;
}

/** A replay's request is stored with its times in microseconds. */
function inWords(stored: JsonObject): JsonObject {
  const fields = Object.entries(stored).map(([name, value = null]): [string, Json] => {
    if (name === "subscriptions") return [name, (value as JsonObject[]).map(inWords)];
    if (name === "negotiated") return ["terms", value];
    if (!name.endsWith("Us")) return [name, value];
    return [name.slice(0, -2), typeof value === "number" ? formatInstant(value) : value];
  });
  return Object.fromEntries(fields);
}

function abridged(value: Json): Json {
  if (typeof value === "string" && value.length > MAX_CHARS) {
    return `${value.slice(0, MAX_CHARS).toWellFormed()}… and ${value.length - MAX_CHARS} more characters`;
  }
  if (Array.isArray(value)) {
    const rest = value.length > MAX_ITEMS ? [`… and ${value.length - MAX_ITEMS} more`] : [];
    return [...value.slice(0, MAX_ITEMS).map(abridged), ...rest];
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, own = null]) => [name, abridged(own)]));
}

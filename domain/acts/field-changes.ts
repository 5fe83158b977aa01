/** One value that differs. Null is that there was none. */
export interface FieldChange {
  /** With dots between the levels. */
  readonly field: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** What differs between two states of a thing, a value at a time, for people to read. */
export function fieldChanges(before: unknown, after: unknown): FieldChange[] {
  const [was, is] = [new Map(leavesOf(before, [])), new Map(leavesOf(after, []))];
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((field) => ({ field, before: was.get(field) ?? null, after: is.get(field) ?? null }))
    .filter((change) => change.before !== change.after);
}

function leavesOf(value: unknown, path: readonly string[]): [string, string][] {
  if (value === null || value === undefined) return [];
  if (typeof value !== "object") return [[path.join("."), String(value)]];
  if (Array.isArray(value)) return [[path.join("."), JSON.stringify(value)]];
  return Object.entries(value).flatMap(([name, own]) => leavesOf(own, [...path, name]));
}

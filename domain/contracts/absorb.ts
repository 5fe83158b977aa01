import { type Decimal, grouped, max, min, sumOf } from "../values/index.js";
import type { Entry, Settled } from "./dealings.js";
import { charged } from "./entries.js";
import type { Item } from "./item.js";

/**
 * A credit note has given back in advance what a later correction would. These entries take that off the corrections,
 * which are by the id of the period that they correct, and return it if the cost rises again.
 */
export function absorb(
  corrections: ReadonlyMap<string, Decimal>,
  items: readonly Item[],
  earlier: readonly Settled[],
): { entries: Entry[]; settled: Settled[] } {
  const result = { entries: [] as Entry[], settled: [] as Settled[] };
  for (const [family, notes] of grouped(items, ({ note }) => note?.family)) {
    const change = corrections.get(family ?? "");
    if (family === undefined || change === undefined) continue;
    const { id: subject, note } = notes.at(-1) as Item;
    const since = earlier.filter(
      (row) => row.subject === subject && (row.kind === "correction" || row.kind === "absorbed"),
    );
    const fall = (note?.pending ?? 0n) - sumOf(since, ({ amount }) => amount) - change;
    const soFar = sumOf(earlier, (row) =>
      row.kind === "absorbed" && notes.some(({ id }) => id === row.subject) ? row.amount : 0n,
    );
    const amount = max(min(soFar + fall, -sumOf(notes, (each) => each.amount)), 0n) - soFar;
    result.settled.push({ kind: "correction", subject, amount: change }, { kind: "absorbed", subject, amount });
    result.entries.push(charged("creditNote", { absorbs: subject }, amount));
  }
  return result;
}

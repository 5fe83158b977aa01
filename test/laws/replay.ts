import fc from "fast-check";
import { expect } from "vitest";
import { rulesAlone, type Statement } from "./books.js";
import { law } from "./law.js";
import { isShared, linesOf, outcomeOf } from "./outcome.js";
import { closed, deliveries, play } from "./play.js";
import { edited, edits, stories } from "./stories.js";

export const replayPlain = law(
  "Replay: one that names no catalog changes nothing, before the close or after",
  fc.record({ story: stories, delivery: deliveries }),
  async (open, { story, delivery }, reference = rulesAlone) => {
    const untouched = await closed(play(reference, story));
    const books = await play(open, story, delivery);
    await books.replay();
    const final = await closed(books);
    expect(linesOf(final)).toEqual(linesOf(untouched));

    // It would pay, if the replay settled the closed cycles anew.
    await books.grant({ id: "late", customer: "acme", currency: story.catalog.currency, amount: "1000" });
    await books.replay();
    const { invoices, factCount } = await books.read();
    expect({ invoices, factCount }).toEqual({ invoices: final.invoices, factCount: final.factCount });
  },
);

/** What a grant has paid when it is revoked depends on what had arrived, so both sides have the same delivery. */
export const replayRevoked = law(
  "Replay: one that names no catalog leaves a revoked grant what it had paid",
  fc.record({ story: stories, delivery: deliveries }),
  async (open, { story, delivery }) => {
    if (story.grants.length === 0) return;
    async function outcome(replays: boolean) {
      const books = await play(open, story, delivery);
      await books.revoke(story.grants[0].id);
      if (replays) await books.replay();
      return outcomeOf(await closed(books));
    }
    expect(await outcome(true)).toEqual(await outcome(false));
  },
);

export const replayNamed = law(
  "Replay: one that names a catalog bills what a fresh installation would with it",
  fc.record({ story: stories, delivery: deliveries, edits, afterClose: fc.boolean() }),
  async (open, { story, delivery, edits, afterClose }, reference = rulesAlone) => {
    const catalog = edited(story.versions.at(-1)?.document ?? story.catalog, edits);
    const fresh = await closed(play(reference, { ...story, catalog, versions: [] }));
    const books = await play(open, story, delivery);
    const final = afterClose ? await closed(books) : undefined;
    await books.replay(catalog);
    const replayed = await closed(books);
    // What a correction moves in shared money is on the next invoice, and names no cycle. Balance holds that to its sum.
    const totalsOf = (statement: Statement, withCredit: boolean) =>
      outcomeOf(statement, (line) => (withCredit || line.kind !== "credit") && !(afterClose && isShared(line))).totals;
    // A contract can give a free cycle an invoice. No line shows a correction to that which credit pays in full.
    const hidesLines = afterClose && reference !== rulesAlone && JSON.stringify(catalog).includes('"invoice":false');
    if (!hidesLines) expect(totalsOf(replayed, false)).toEqual(totalsOf(fresh, false));
    // A final invoice keeps the credit that it was given, so a correction to an earlier one can find a grant used up.
    const isShort =
      final && final.invoices.length > 1 && [...replayed.left, ...fresh.left, ...final.left].includes("0");
    if (!isShort) expect(totalsOf(replayed, true)).toEqual(totalsOf(fresh, true));
  },
);

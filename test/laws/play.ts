import fc from "fast-check";
import { DAY_US } from "../../domain/values/index.js";
import { microsOf } from "../model/calendar.js";
import { agreed, LAST } from "./agreed.js";
import type { Books, OpenBooks, Statement } from "./books.js";
import type { Story } from "./stories.js";

/** When a story's events and grants arrive. The bill may depend on none of it. */
export interface Delivery {
  /** For each event and then each grant, in turn: 0 is as early as can be, and 1 just before the close. */
  readonly lateness: readonly number[];
  readonly batchSize: number;
  readonly lanes: number;
  /** The later versions of the catalog are all applied at the outset, each with its date. */
  readonly ahead?: boolean;
}

/** Everything after the last change, in the story's own order. */
export const AT_THE_END: Delivery = { lateness: [1], batchSize: 1000, lanes: 1 };

export const deliveries: fc.Arbitrary<Delivery> = fc.record({
  lateness: fc.array(
    fc.nat(1000).map((step) => step / 1000),
    { minLength: 31, maxLength: 31 },
  ),
  batchSize: fc.constantFrom(1, 2, 5, 1000),
  lanes: fc.constantFrom(1, 2),
  ahead: fc.boolean(),
});

const FIRST_US = microsOf("2024-12-01T00:00:00Z");

/** Plays a story up to its close. An event may arrive up to a day before its time, and so before a change that it follows. */
export async function play(
  open: OpenBooks,
  story: Story,
  { lateness, batchSize, lanes, ahead } = AT_THE_END,
): Promise<Books> {
  const books = await open(story.catalog, FIRST_US);
  const moments = [
    ...story.versions.map(({ at, document }) => ({
      us: ahead ? FIRST_US : microsOf(at),
      act: () => books.apply(document, microsOf(at)),
    })),
    ...agreed(story).requests.map((request) => ({ us: microsOf(request.askedAt), act: () => books.request(request) })),
    { us: microsOf(LAST), act: async () => undefined },
  ].sort((a, b) => a.us - b.us);
  const items = [...story.events.map((event) => ({ event })), ...story.grants.map((grant) => ({ grant }))];
  let waiting = items
    .map((item, index) => ({
      event: undefined,
      grant: undefined,
      ...item,
      late: lateness[index % lateness.length] ?? 1,
    }))
    .sort((a, b) => a.late - b.late);

  for (const [index, { us, act }] of moments.entries()) {
    await books.moveTo(us - 3_600_000_000);
    const arriving = waiting.filter(
      ({ event, late }) =>
        late <= (index + 1) / moments.length && (!event || microsOf(event.time) < us + DAY_US * 0.95),
    );
    waiting = waiting.filter((item) => !arriving.includes(item));
    for (let start = 0; start < arriving.length; start += batchSize) {
      const batch = arriving.slice(start, start + batchSize);
      await books.send(
        batch.flatMap(({ event }) => event ?? []),
        lanes,
      );
      for (const { revoked, ...grant } of batch.flatMap((item) => item.grant ?? [])) {
        await books.grant(grant);
        if (revoked) await books.revoke(grant.id);
      }
    }
    await books.moveTo(us);
    await act();
  }
  return books;
}

export async function closed(books: Books | Promise<Books>): Promise<Statement> {
  await (await books).close();
  return (await books).read();
}

import { type Decimal, grouped, sumOf } from "../values/index.js";
import type { BookedLine, Books } from "./books.js";
import type { Covered } from "./covered-days.js";
import { applied, commitmentInvoices, earned } from "./deferred.js";
import { byPart, usageByPart } from "./earned-parts.js";
import type { Heading, Posting } from "./posting.js";
import type { PartOf } from "./revenue-part.js";
import { type Source, totalOf } from "./sources.js";
import type { Share } from "./spread.js";

/** Every line of a cycle or a one-off invoice, final or not, is booked against `unbilled` on the days that it is for. */
export function earningPostings(
  books: Books,
  sources: Iterable<Source>,
  covered: ReadonlyMap<string, Covered>,
  partOf: PartOf,
): Posting[] {
  const sellers = commitmentInvoices(books);
  const oneOffsOn = grouped(
    books.items.filter(({ kind }) => kind === "oneOff"),
    ({ period }) => period.id,
  );
  return [...sources].flatMap((source) => {
    const { id, invoice, currency, span, spreader, lines } = source;
    const heading: Heading = { currency, invoice, cause: "earned" };
    const oneOffs = (oneOffsOn.get(id) ?? []).map(({ timeUs, amount }) => ({ dayUs: timeUs, amount }));
    const undated = totalOf(lines.get("oneOff")) - sumOf(oneOffs, ({ amount }) => amount);
    const { credit, commitments } = covered.get(id) as Covered;
    const [timed, once, ending, credits] = (["time", "oneOff", "end", "credit"] as const).map(
      (role) => lines.get(role) ?? [],
    ) as [BookedLine[], BookedLine[], BookedLine[], BookedLine[]];
    const atEnd = ({ amount }: { amount: Decimal }): Share[] => [{ dayUs: span.toUs - 1, amount }];
    const overCredit = ({ amount }: { amount: Decimal }): Share[] => spreader.overCovered(amount, credit, span);
    const revenue = [
      ...usageByPart(source, partOf),
      ...timed.flatMap((line) =>
        byPart(spreader.overTime(line.amount, line.span), [line], partOf, ({ amount }) =>
          spreader.overTime(amount, line.span),
        ),
      ),
      ...byPart([...oneOffs, ...atEnd({ amount: undated })], once, partOf, atEnd),
      ...byPart(atEnd({ amount: totalOf(ending) }), ending, partOf, atEnd),
      ...byPart(overCredit({ amount: totalOf(credits) }), credits, partOf, overCredit),
    ].flatMap(({ part, shares }) => earned({ ...heading, part }, shares, "revenue"));
    const advances = (lines.get("advance") ?? []).flatMap((line) =>
      applied(heading, spreader.overTime(-line.amount, line.span), books.billedUs.get(line.deducts ?? "")),
    );
    const draws = [...grouped(lines.get("commitment") ?? [], (line) => line.commitment ?? "")].flatMap(
      ([name, own]) => {
        const shares = spreader.overCovered(-totalOf(own), commitments.get(name) ?? [], span);
        return applied(heading, shares, books.billedUs.get(sellers.get(name) ?? ""));
      },
    );
    return [...revenue, ...advances, ...draws];
  });
}

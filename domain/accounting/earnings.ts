import { grouped, sumOf } from "../values/index.js";
import type { Books } from "./books.js";
import type { Covered } from "./covered-days.js";
import { applied, commitmentInvoices, earned } from "./deferred.js";
import type { Heading, Posting } from "./posting.js";
import { type Source, totalOf } from "./sources.js";

/** Every line of a cycle or a one-off invoice, final or not, is booked against `unbilled` on the days that it is for. */
export function earningPostings(
  books: Books,
  sources: Iterable<Source>,
  covered: ReadonlyMap<string, Covered>,
): Posting[] {
  const sellers = commitmentInvoices(books);
  const oneOffsOn = grouped(
    books.items.filter(({ kind }) => kind === "oneOff"),
    ({ period }) => period.id,
  );
  return [...sources].flatMap(({ id, invoice, currency, span, spreader, lines, usage }) => {
    const heading: Heading = { currency, invoice, cause: "earned" };
    const oneOffs = (oneOffsOn.get(id) ?? []).map(({ timeUs, amount }) => ({ dayUs: timeUs, amount }));
    const undated = totalOf(lines.get("oneOff")) - sumOf(oneOffs, ({ amount }) => amount);
    const { credit, commitments } = covered.get(id) as Covered;
    const revenue = [
      ...usage,
      ...(lines.get("time") ?? []).flatMap((line) => spreader.overTime(line.amount, line.span)),
      ...oneOffs,
      { dayUs: span.toUs - 1, amount: totalOf(lines.get("end")) + undated },
      ...spreader.overCovered(totalOf(lines.get("credit")), credit, span),
    ];
    const advances = (lines.get("advance") ?? []).flatMap((line) =>
      applied(heading, spreader.overTime(-line.amount, line.span), books.billedUs.get(line.deducts ?? "")),
    );
    const draws = [...grouped(lines.get("commitment") ?? [], (line) => line.commitment ?? "")].flatMap(
      ([name, own]) => {
        const shares = spreader.overCovered(-totalOf(own), commitments.get(name) ?? [], span);
        return applied(heading, shares, books.billedUs.get(sellers.get(name) ?? ""));
      },
    );
    return [...earned(heading, revenue, "revenue"), ...advances, ...draws];
  });
}

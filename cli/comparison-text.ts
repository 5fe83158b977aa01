import type { Schemas } from "../sdk/client/index.js";
import { plural, printable, table } from "./output.js";

type Comparison = Schemas["Comparison"];
type Period = Comparison["periods"][number];

const RESULTS: Readonly<Record<Period["status"], string>> = {
  agrees: "agrees",
  differs: "differs",
  onlyOurs: "only ours",
  onlyTheirs: "only theirs",
};

export function comparisonText({ periods, totals, counts, agrees, tolerance }: Comparison): string {
  const rows = periods.map(({ customer, periodStart, currency, ours, theirs, difference, status, draft }) => {
    return [customer, periodStart, currency, ours, theirs, difference, RESULTS[status] + (draft ? " (draft)" : "")];
  });
  const sums = totals.map(({ currency, ours, theirs, difference }) => [
    "Total",
    "",
    currency,
    ours,
    theirs,
    difference,
    "",
  ]);
  const verdict = agrees
    ? `Everything agrees within ${tolerance}: ${plural(periods.length, "period")}.`
    : `Of ${plural(periods.length, "period")}: ${counts.agrees} within ${tolerance}, ${counts.differs} different, ` +
      `${counts.onlyOurs} only ours, ${counts.onlyTheirs} only theirs.`;
  return [
    table(["Customer", "Period", "Currency", "Ours>", "Theirs>", "Difference>", "Result"], [...rows, ...sums]),
    ...periods.filter(({ status, note }) => status === "differs" || note !== null).map(detailText),
    verdict,
  ].join("\n\n");
}

function detailText({ customer, periodStart, references, note, status, lines }: Period): string {
  const theirs = references.length > 0 ? ` (${references.join(", ")})` : "";
  const heading = printable(`${customer}, ${periodStart}${theirs}${note === null ? "" : `: ${note}`}`);
  if (status !== "differs" || lines.length === 0) return heading;
  if (lines.every(({ difference }) => difference === null)) {
    const rows = lines.map(({ line, ourQuantity, ours }) => [line, ourQuantity, ours]);
    return `${heading}\n${table(["Our line", "Quantity>", "Ours>"], rows)}`;
  }
  const rows = lines.map(({ line, theirLine, ourQuantity, theirQuantity, ours, theirs, difference }) => {
    return [line, theirLine, ourQuantity, theirQuantity, ours, theirs, difference];
  });
  const headings = ["Our line", "Their line", "Our quantity>", "Theirs>", "Our amount>", "Theirs>", "Difference>"];
  return `${heading}\n${table(headings, rows)}`;
}

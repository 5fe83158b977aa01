import { excerpt } from "../../domain/events/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { firstWholeDayUs } from "../history/index.js";
import { auditFrom, type Books } from "./books.js";
import { FACT_DAMAGE, type Findings } from "./discrepancy.js";

/** The overview's sums are of all customers together. Where facts are damaged, these sums are what is right. */
export async function checkDailyTotals(books: Books, findings: Findings): Promise<void> {
  const { tx, scope } = books;
  if (scope.customer !== undefined || scope.eventCode !== undefined || findings.has(...FACT_DAMAGE)) return;
  await auditFrom(books, await firstWholeDayUs(tx))?.eachDifferingDay((row) => {
    const meter = row.meter === "" ? "no meter" : excerpt(row.meter);
    const place = `${formatInstant(row.dayUs).slice(0, 10)} in lane ${row.lane}, ${row.currency} and ${meter}`;
    row.figures.every(({ name, found, kept }) =>
      findings.compare(
        "dailyTotalMismatch",
        { customer: null },
        [`The ${name} of ${place}`, found],
        ["the daily total's", kept],
      ),
    );
  });
}

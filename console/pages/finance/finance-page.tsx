import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { type Filters, linkTo, useRoute } from "../../route.js";
import { Page } from "../../ui/page.js";
import { DeferredReport } from "./deferred-report.js";
import { EarnedReport } from "./earned-report.js";
import { HeldReport } from "./held-report.js";
import { OverdueReport } from "./overdue-report.js";
import { ShadowBills } from "./shadow-bills.js";

export { RevenueReport } from "./revenue-report.js";

const REPORTS = new Map<string, (props: { filters: Filters }) => JSX.Element>([
  ["earned", EarnedReport],
  ["deferred", DeferredReport],
  ["overdue", OverdueReport],
  ["held", HeldReport],
  ["shadow", ShadowBills],
]);

export function FinanceReport({ id }: { readonly id: string }): JSX.Element {
  const { filters } = useRoute();
  // Opening a figure is a new page to the user, though only the filters change.
  useLayoutEffect(() => {
    if (document.activeElement !== document.body) return;
    document.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [JSON.stringify(filters)]);
  const Report = REPORTS.get(id);
  if (Report) return <Report filters={filters} />;
  return (
    <Page title="There is no such report">
      <a href={linkTo(["finance"])}>Go to revenue</a>
    </Page>
  );
}

import type { ComponentChildren, JSX } from "preact";
import { type Filters, linkTo } from "../../route.js";
import { Page } from "../../ui/page.js";
import { monthAfter, thisMonth } from "./months.js";

const REPORTS = {
  "": "Revenue",
  deferred: "Deferred",
  overdue: "Overdue",
  held: "Held",
  shadow: "Shadow bill",
};

interface FinanceFrameProps {
  readonly report: keyof typeof REPORTS;
  readonly title: string;
  readonly subtitle?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function FinanceFrame({ report, children, ...page }: FinanceFrameProps): JSX.Element {
  return (
    <Page {...page}>
      <nav class="reports" aria-label="Reports">
        {Object.entries(REPORTS).map(([path, label]) => (
          <a
            key={path}
            href={linkTo(path ? ["finance", path] : ["finance"])}
            aria-current={path === report ? "page" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      {children}
    </Page>
  );
}

interface StepsProps {
  readonly month: string;
  /** How many months a step is. */
  readonly by: 1 | 12;
  readonly path: readonly string[];
  readonly filters: (month: string) => Filters;
}

export function MonthSteps({ month, by, path, filters }: StepsProps): JSX.Element {
  const unit = by === 1 ? "month" : "year";
  return (
    <nav class="segments" aria-label="Months">
      <a href={linkTo(path, filters(monthAfter(month, -by)))}>Previous {unit}</a>
      {month < thisMonth() && <a href={linkTo(path, filters(monthAfter(month, by)))}>Next {unit}</a>}
    </nav>
  );
}

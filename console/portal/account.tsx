import type { JSX } from "preact";
import { decimal } from "../../domain/values/decimal.js";
import { useQuery } from "../api/use-query.js";
import { amount, figure, money } from "../format/numbers.js";
import { Stat } from "../ui/stat.js";
import { AlertPanel } from "./alert-panel.js";
import { AllowancesPanel } from "./allowances-panel.js";
import { CommitmentsPanel, CreditPanel } from "./burn-down-panels.js";
import { InvoicesPanel } from "./invoices-panel.js";
import { localPeriod } from "./local-times.js";
import { REFRESH_MS, type SummaryProps } from "./summary.js";
import { UsagePanel } from "./usage-panel.js";

export function Account({ summary }: SummaryProps): JSX.Element {
  const { id, forecast } = summary;
  const query = useQuery("/customers/{id}/spend-alert", { path: { id } });
  const alert = query.data?.alert;
  const isOver = (cost: string): boolean =>
    alert?.currency === forecast?.currency && decimal(cost) >= decimal(alert?.amount ?? "0");
  return (
    <>
      {forecast && alert && isOver(forecast.cost) && (
        <p class="notice warn" role="status">
          Usage {isOver(forecast.costSoFar) ? "has reached" : "is on course to reach"} your alert of{" "}
          {money(alert.amount, alert.currency)} in this cycle.
        </p>
      )}
      <Spend summary={summary} />
      <UsagePanel summary={summary} />
      <AllowancesPanel summary={summary} />
      <CreditPanel summary={summary} />
      <CommitmentsPanel summary={summary} />
      <InvoicesPanel summary={summary} />
      {forecast && <AlertPanel summary={summary} currency={forecast.currency} query={query} />}
    </>
  );
}

function Spend({ summary: { id, plan, timezone, forecast, children } }: SummaryProps): JSX.Element {
  const query = { customer: id, status: "draft", order: "newest", limit: 5 };
  const drafts = useQuery("/invoices", { query }, REFRESH_MS);
  const nowMs = forecast ? Date.parse(forecast.asOf) : Date.now();
  const bill = drafts.data?.data.find(
    (each) => each.kind === "cycle" && Date.parse(each.periodStart) <= nowMs && nowMs < Date.parse(each.periodEnd),
  );
  const billSoFar = (bill || drafts.error) && (
    <Stat
      label="Bill so far"
      value={bill ? figure(bill.totalWithTax) : "—"}
      unit={bill?.currency}
      note={drafts.error?.message ?? `With fees, credit and tax${children.length > 0 ? ", for all accounts" : ""}`}
    />
  );
  // The payer of a tree needs no plan to have a bill.
  if (forecast === null) {
    return billSoFar ? <dl class="stats">{billSoFar}</dl> : <p class="notice">No plan covers this account now.</p>;
  }
  const { currency, periodStart, periodEnd, costSoFar, cost, description } = forecast;
  return (
    <>
      <dl class="stats">
        <Stat
          label="Usage so far"
          value={amount(costSoFar, currency)}
          unit={currency}
          note="Before fees, discounts and credit"
        />
        <Stat label="Forecast" value={amount(cost, currency)} unit={currency} note="Usage by the end of the cycle" />
        {billSoFar}
        <Stat label="Plan" value={plan ?? "—"} note={localPeriod(timezone, periodStart, periodEnd)} />
      </dl>
      <details>
        <summary>How the forecast is made</summary>
        <p>{description}</p>
      </details>
    </>
  );
}

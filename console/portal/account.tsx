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

function Spend({ summary: { plan, timezone, forecast, invoiceId, isPayer } }: SummaryProps): JSX.Element {
  if (forecast === null) return <p class="notice">No plan covers this account now.</p>;
  const { currency, periodStart, periodEnd, costSoFar, cost, description } = forecast;
  const scope = isPayer ? ", for all accounts" : "";
  return (
    <>
      <dl class="stats">
        <Stat
          label="Usage so far"
          value={amount(costSoFar, currency)}
          unit={currency}
          note={`Before fees, discounts and credit${scope}`}
        />
        <Stat
          label="Forecast"
          value={amount(cost, currency)}
          unit={currency}
          note={`Usage by the end of the cycle${scope}`}
        />
        {invoiceId !== null && <Bill id={invoiceId} note={`With fees, credit and tax${scope}`} />}
        <Stat label="Plan" value={plan ?? "By account"} note={localPeriod(timezone, periodStart, periodEnd)} />
      </dl>
      <details>
        <summary>How the forecast is made</summary>
        <p>{description}</p>
      </details>
    </>
  );
}

function Bill({ id, note }: { readonly id: string; readonly note: string }): JSX.Element {
  const { data, error } = useQuery("/invoices/{id}", { path: { id } }, REFRESH_MS);
  const value = data ? figure(data.totalWithTax) : "—";
  return <Stat label="Bill so far" value={value} unit={data?.currency} note={error?.message ?? note} />;
}

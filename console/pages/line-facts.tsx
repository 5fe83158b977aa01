import type { JSX } from "preact";
import { decimal, formatDecimal } from "../../domain/values/decimal.js";
import type { ExplainedFact, Invoice, InvoiceLine } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { figure, fine, quantity, signed } from "../format/numbers.js";
import { period, time } from "../format/times.js";
import { grantName, sentence } from "../format/words.js";
import { linkTo } from "../route.js";
import { DownloadButton } from "../ui/download-button.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { PagedTable } from "../ui/paged-table.js";
import type { Column } from "../ui/table.js";
import { RawEvent } from "./raw-event.js";

interface LineFactsProps {
  readonly invoice: Invoice;
  readonly line: InvoiceLine;
}

const FACTS_PER_PAGE = 100;

/** As it counts toward the line, so that a column adds up. */
function counting({ sign }: ExplainedFact, value: bigint): string {
  return formatDecimal(BigInt(sign) * value);
}

/** The change in credit that goes with an adjustment is billed on a line of its own. */
function columnsOf({ kind: lineKind }: InvoiceLine): Column<ExplainedFact>[] {
  const creditOf = ({ creditAmount }: ExplainedFact): bigint =>
    lineKind === "adjustment" ? 0n : decimal(creditAmount);
  return [
    { head: "Time", cell: ({ eventTime }) => time(eventTime) },
    { head: "Kind", cell: ({ kind, sign }) => (sign < 0 ? "Reversal" : sentence(kind)) },
    { head: "Event", kind: "text", cell: ({ rawEventId }) => rawEventId },
    { head: "Quantity", kind: "figure", cell: (fact) => quantity(counting(fact, decimal(fact.transformedQuantity))) },
    { head: "Billable", kind: "figure", cell: (fact) => quantity(counting(fact, decimal(fact.billableOverflow))) },
    { head: "Amount", kind: "figure", cell: (fact) => fine(counting(fact, decimal(fact.totalCost) - creditOf(fact))) },
  ];
}

export function LineFacts({ invoice, line }: LineFactsProps): JSX.Element {
  const { corrects } = line;
  const query = { invoice: invoice.id, line: line.id };
  // A draft's line moves while it is watched, and its sum with it.
  const sum = useQuery(
    "/reconciliation/processed-facts/sum",
    { query },
    invoice.status === "draft" ? LIVE_MS : undefined,
  );
  return (
    <>
      <Loaded query={sum} waiting="Adding up…">
        {({ facts, ...sums }) =>
          facts > 0 && (
            <div class="spread">
              <Fields
                of={{
                  Facts: figure(facts),
                  "Sum of quantities": quantity(sums.quantity),
                  "Sum of billable": quantity(sums.billable),
                  "Sum of amounts": `${fine(sums.amount)} ${invoice.currency}`,
                }}
              />
              <DownloadButton
                label="Export as CSV"
                fileName={`facts-${invoice.number ?? "draft"}-${line.charge ?? line.kind}.csv`}
                ask={(client) =>
                  client.get("/reconciliation/processed-facts/export", { params: { query }, parseAs: "stream" })
                }
              />
            </div>
          )
        }
      </Loaded>
      <p class="muted">
        The line is {fine(line.exactAmount)} {invoice.currency} before rounding
        {invoice.status === "draft" && ", with what closing would add"}.{" "}
        {corrects && (
          <>
            {line.kind === "credit" ? "It is the change in the credit of" : "It corrects"} the invoice for{" "}
            <a href={linkTo(["invoices", corrects.invoiceId])}>{period(corrects.periodStart, corrects.periodEnd)}</a>.
          </>
        )}
      </p>
      <FactList
        line={line}
        filters={query}
        empty={
          invoice.status === "draft"
            ? "This line has no facts yet. They are written when the period closes."
            : "This line has no facts."
        }
      />
    </>
  );
}

function FactList({
  line,
  filters,
  empty,
}: {
  readonly line: InvoiceLine;
  readonly filters: Record<string, string>;
  readonly empty: string;
}): JSX.Element {
  return (
    <PagedTable
      label="Facts"
      route="/reconciliation/processed-facts"
      params={{ query: filters }}
      limit={FACTS_PER_PAGE}
      columns={columnsOf(line)}
      keyOf={({ factId, published }) => `${published} ${factId}`}
      empty={empty}
      opens={{
        label: ({ factId }) => `Details of fact ${factId}`,
        to: (fact) => <FactDetails line={line} fact={fact} />,
      }}
    />
  );
}

function FactDetails({ line, fact }: { readonly line: InvoiceLine; readonly fact: ExplainedFact }): JSX.Element {
  const { rawEvent, externalCustomerId: customer, lineId, revision } = fact;
  return (
    <>
      <h3>Fact {fact.factId}</h3>
      <Fields
        of={{
          "Raw quantity": quantity(fact.rawQuantity),
          "Metered quantity": quantity(fact.derivedQuantity),
          "Priced quantity": quantity(fact.pricingQuantity),
          Allowance: sentence(fact.quotaOutcome),
          "Unit price": fine(fact.unitCost),
          "Quantity so far": quantity(fact.cumulativeQuantity),
          "Cost so far": fine(fact.cumulativeCost),
          "Paid by credit": fine(fact.walletDebitAmount),
          Accrued: fine(fact.accruedAmount),
          Wallet: fact.walletTransactions
            .map(({ grantId, amount }) => `${grantName(grantId)} ${signed(amount)}`)
            .join(", "),
          "Catalog version": fact.catalogVersion,
          Revision: revision,
        }}
      />
      {rawEvent && (
        <>
          <h3>Raw event</h3>
          <RawEvent event={rawEvent} />
        </>
      )}
      {fact.kind === "correction" && fact.sign > 0 && lineId !== null && (
        <>
          <h3>The facts of revision {revision}</h3>
          <FactList
            line={line}
            filters={{ customer, line: lineId, revision: `${revision}` }}
            empty="This revision rated no events."
          />
        </>
      )}
    </>
  );
}

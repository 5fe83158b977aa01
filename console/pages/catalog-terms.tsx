import type { JSX } from "preact";
import { figure } from "../format/numbers.js";
import { pairs, sentence } from "../format/words.js";
import { Fields } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { type Column, Table } from "../ui/table.js";
import { PriceTable, type WrittenTable } from "./catalog/price-table.js";

type Written = string | number;
type Terms = Readonly<Record<string, unknown>>;

interface Price extends Terms {
  readonly model: string;
  readonly unitAmount?: Written;
  readonly per?: Written;
  readonly tiers?: readonly { upTo?: Written | null; unitAmount?: Written; flatAmount?: Written }[];
}

interface Charge extends Terms {
  readonly price?: Price;
  readonly prices?: readonly { where?: Terms; from?: Written; price: Price }[];
  readonly table?: { readonly name: string; readonly column: string };
}

interface Plan {
  readonly currency?: string;
  readonly period?: string;
  readonly billingMode?: string;
  readonly fee?: Written;
  readonly minimum?: Written;
  readonly credit?: { readonly amount: Written };
  readonly charges?: Readonly<Record<string, Charge>>;
}

/** A catalog as it was written, so with no default filled in. */
export interface CatalogDocument {
  readonly currency?: string;
  readonly defaultPlan?: string;
  readonly meters?: Readonly<Record<string, Terms>>;
  readonly priceTables?: Readonly<Record<string, WrittenTable>>;
  readonly plans?: Readonly<Record<string, Plan>>;
}

const METERS: readonly Column<[string, Terms]>[] = [
  { head: "Meter", kind: "text", cell: ([name]) => name },
  { head: "Event type", kind: "text", cell: ([, { event }]) => String(event) },
  { head: "Aggregation", cell: ([, { aggregation }]) => sentence(String(aggregation)) },
  { head: "Terms", kind: "text", cell: ([, { event: _event, aggregation: _aggregation, ...terms }]) => pairs(terms) },
];

const CHARGES: readonly Column<[string, Charge]>[] = [
  { head: "Charge", kind: "text", cell: ([name]) => name },
  {
    head: "Terms",
    kind: "text",
    cell: ([, { price: _price, prices: _prices, table: _table, ...terms }]) => pairs(terms),
  },
  { head: "Prices", kind: "text", cell: ([, charge]) => <Prices charge={charge} /> },
];

export function CatalogTerms({ catalog }: { readonly catalog: CatalogDocument }): JSX.Element {
  return (
    <>
      <Panel title="Meters">
        <Table
          label="Meters"
          columns={METERS}
          rows={Object.entries(catalog.meters ?? {})}
          keyOf={([name]) => name}
          empty="This version has no meters."
        />
      </Panel>
      {Object.entries(catalog.priceTables ?? {}).map(([name, table]) => (
        <PriceTable key={name} name={name} table={{ currency: catalog.currency, ...table }} />
      ))}
      {Object.entries(catalog.plans ?? {}).map(([name, plan]) => (
        <Panel
          key={name}
          title={`Plan ${name}`}
          note={name === catalog.defaultPlan && "The default, for usage outside any subscription"}
        >
          <Fields
            of={{
              Currency: plan.currency ?? catalog.currency,
              Period: sentence(plan.period ?? "month"),
              Billing: sentence(plan.billingMode ?? "postpaid"),
              Fee: plan.fee && figure(plan.fee),
              Minimum: plan.minimum && figure(plan.minimum),
              Credit: plan.credit && figure(plan.credit.amount),
            }}
          />
          <Table
            label={`Charges of ${name}`}
            columns={CHARGES}
            rows={Object.entries(plan.charges ?? {})}
            keyOf={([charge]) => charge}
            empty="This plan has no charges."
          />
        </Panel>
      ))}
    </>
  );
}

function Prices({ charge: { price, prices = [], table } }: { readonly charge: Charge }): JSX.Element {
  return (
    <ul class="plain">
      {prices.map(({ where, from, price: own }) => {
        const condition = pairs({ ...where, ...(from !== undefined && { from }) });
        return (
          <li key={condition}>
            {priceText(own)} <span class="muted">{condition}</span>
          </li>
        );
      })}
      {table && (
        <li>
          Table {table.name}, column {table.column}
        </li>
      )}
      {price && (
        <li>
          {priceText(price)} {(prices.length > 0 || table) && <span class="muted">otherwise</span>}
        </li>
      )}
    </ul>
  );
}

function priceText({ model, ...terms }: Price): string {
  const per = terms.per === undefined ? "each" : `per ${figure(terms.per)}`;
  if (terms.unitAmount !== undefined) return `${figure(terms.unitAmount)} ${per}`;
  const tiers = terms.tiers?.map(({ upTo, unitAmount, flatAmount }) => {
    const parts = [unitAmount && `${figure(unitAmount)} ${per}`, flatAmount && `${figure(flatAmount)} flat`];
    return `${upTo === null || upTo === undefined ? "beyond" : `up to ${figure(upTo)}`}, ${parts.filter(Boolean).join(" and ") || "free"}`;
  });
  return `${sentence(model)}: ${tiers?.join("; ") ?? pairs(terms)}`;
}

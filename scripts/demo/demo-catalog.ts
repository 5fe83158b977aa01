import type { JsonObject } from "../../domain/values/index.js";

/** The parts of the example's catalog that the demo builds on. */
export interface DemoCatalog {
  readonly meters: JsonObject;
  readonly priceTables: { readonly models: { readonly rows: Readonly<Record<string, JsonObject>> } };
  readonly plans: Readonly<Record<string, { readonly charges: JsonObject }>>;
}

/** With a plan that sells seats, and what invoices need. */
export function withContracts(catalog: DemoCatalog, webhook: JsonObject): DemoCatalog & object {
  const seats = { allowance: 5, price: { model: "unit", unitAmount: "18" } };
  const business = { fee: "400", feeTiming: "advance", charges: { seats, ...catalog.plans.team?.charges } };
  const address = { line1: "1 Example Street", city: "Portland", postalCode: "97201", region: "OR", country: "US" };
  const settings = {
    seller: { name: "Example AI, Inc.", address },
    taxes: { sales: { name: "Sales tax", percent: "8" } },
    invoicing: { dueIn: "P14D" },
    webhooks: [webhook],
  };
  return {
    ...catalog,
    meters: { ...catalog.meters, seats: { event: "seats.changed", aggregation: "timeWeighted" } },
    plans: { ...catalog.plans, business },
    ...settings,
  };
}

/** The large model's output gets cheaper and its input dearer. The preview model, whose usage is unrated, gets a price. */
export function withNewPrices(catalog: DemoCatalog): DemoCatalog {
  const { models } = catalog.priceTables;
  const large = { ...models.rows.large, input: "3.25", output: "12.00" };
  const preview = { input: "5.00", longInput: "10.00", cached: "0.50", output: "20.00" };
  return { ...catalog, priceTables: { models: { ...models, rows: { ...models.rows, large, preview } } } };
}

import { expect } from "vitest";
import { openAllPeriods } from "../../services/invoicer/index.js";
import { type Cycles, unit } from "../cycles/cycle-fixtures.js";

export const METERS = {
  seats: { event: "seats", aggregation: "timeWeighted" },
  cores: { event: "machine", aggregation: "timeWeighted", resource: "machine", unit: "day" },
  calls: { event: "call", aggregation: "sum" },
};

export const TEAM = { charges: { seats: unit(5), cores: { ...unit(1), groupBy: ["region"] }, calls: unit(1) } };

export const gaugeCatalog = (plans: object = {}, more: object = {}) => ({
  currency: "USD",
  meters: METERS,
  plans: { team: TEAM, ...plans },
  ...more,
});

/** At midnight on a day of 2026. */
export function seats(day: string, quantity: number, customer = "acme") {
  return { id: `seats ${day} ${quantity}`, customer, type: "seats", time: `2026-${day}T00:00:00Z`, quantity };
}

export function machine(name: string, day: string, quantity: number, region = "eu", customer = "acme") {
  const id = `${name} ${day} ${quantity} ${region}`;
  return { ...seats(day, quantity, customer), id, type: "machine", properties: { machine: name, region } };
}

export async function totalsOf(books: Cycles, customer: string) {
  await openAllPeriods(books.runtime);
  await books.caughtUp();
  return (await books.invoices(customer)).map(({ total }) => total);
}

export async function expectBalanced(books: Cycles, customer: string) {
  await books.settled();
  expect((await books.get(`/reconciliation?customer=${customer}`)).body).toMatchObject({ discrepancies: [] });
}

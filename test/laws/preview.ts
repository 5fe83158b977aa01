import fc from "fast-check";
import { expect } from "vitest";
import type { Invoice } from "../../domain/invoicing/index.js";
import { previewChange } from "../../store/cycles/index.js";
import { listInvoices } from "../../store/invoicing/index.js";
import { backdated, intentOf, live, make, sagas } from "./aftermath.js";
import { law } from "./law.js";

const textOf = ({ id, kind, customer, periodStart, periodEnd, total, lines }: Invoice): string => {
  const shown = lines
    .filter(({ amount }) => Number(amount) !== 0)
    .map((line) => [line.kind, line.customer, line.charge, line.amount].join(" "));
  return `${periodStart} ${periodEnd} ${customer} ${kind} ${total} ${id}: ${shown.sort().join(", ")}`;
};

/** The change may take a cycle over its threshold, which a preview does not invoice. So there is none here. */
export const preview = law(
  "a preview shows the drafts that the change then leaves",
  fc.record({ saga: sagas, change: backdated }),
  async (open, { saga, change }) => {
    const signed = await live(open, { ...saga, contract: { ...saga.contract, threshold: undefined } });
    const { books } = signed;
    const intent = await intentOf(signed, change);
    if (intent === undefined) return;
    const listed = async () => (await books.run((runtime) => listInvoices(runtime, { limit: 1000 }))).data;
    const before = (await listed()).map(textOf);
    const shown = await books.attempt((runtime) => previewChange(runtime, intent));
    expect((await listed()).map(textOf)).toEqual(before);
    expect((await make(signed, intent)) === undefined).toBe(shown === undefined);

    const ids = new Set(shown?.map(({ id }) => id));
    const customers = new Set(["acme", ...(shown ?? []).map(({ customer }) => customer)]);
    const changed = (await listed()).filter(
      (invoice) => ids.has(invoice.id) || (customers.has(invoice.customer) && !before.includes(textOf(invoice))),
    );
    expect((shown ?? []).map(textOf).sort()).toEqual(changed.map(textOf).sort());
  },
);

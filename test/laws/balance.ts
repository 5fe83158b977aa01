import fc from "fast-check";
import { expect } from "vitest";
import { isOfPlan, memberOf } from "../../domain/cycles/index.js";
import type { Invoice } from "../../domain/invoicing/index.js";
import { formatInstant, formatOptionalInstant } from "../../domain/values/index.js";
import { loadSubscriptions } from "../../store/accounts/index.js";
import { listCommitments } from "../../store/contracts/index.js";
import { exact, sum } from "../model/exact.js";
import { live, type Saga, sagas, windUp } from "./aftermath.js";
import { audited } from "./agreed.js";
import { TERMS_END, thresholds } from "./contracts.js";
import { law } from "./law.js";
import { outcomeOf } from "./outcome.js";
import type { Signed } from "./signed.js";

const total = (amounts: readonly (string | number)[]) => sum(amounts.map(exact));

async function finalInvoices({ books }: Signed): Promise<Invoice[]> {
  const rows = await books.cluster.engine.query<{ document: Invoice }>("select document from invoices order by number");
  return rows.map(({ document }) => document);
}

/** The cycles of the whole tree before credit, by `domain/audit/`, from the events and the subscriptions as they ended up. */
async function earnedBy({ books, sent, voided }: Signed, { story, contract }: Saga) {
  const customers = ["acme", ...contract.members.map(({ id }) => id)];
  const stored = await books.run(({ db }) => loadSubscriptions(db, customers));
  const rows = stored.map(({ customer, subscription }) => ({ customer, ...subscription }));
  const { invoices } = audited(story, {
    subscriptions: rows.filter(isOfPlan).map(({ negotiated, startUs, endUs, ...row }) => {
      return { ...row, ...negotiated, start: formatInstant(startUs), end: formatOptionalInstant(endUs) };
    }),
    memberships: rows.filter((row) => !isOfPlan(row)).map((row) => ({ ...row, payer: memberOf(row).payer })),
    events: sent,
    voided,
    billEmptyPeriodsBefore: TERMS_END,
  });
  return total(invoices.map(({ totalBeforeCredit }) => totalBeforeCredit));
}

export const balance = law(
  "Balance: what was invoiced is what was earned, what lapsed, and what is prepaid and unused",
  sagas,
  async (open, saga) => {
    const signed = await live(open, saga);
    await windUp(signed, saga);
    const { books } = signed;
    const invoices = await finalInvoices(signed);
    const terms = await books.run((runtime) => listCommitments(runtime, "acme"));
    const [{ credit, noted }] = await books.cluster.engine.query<{ credit: string; noted: string }>(
      `select (select coalesce(sum(credit), 0) from fact_totals join fact_contexts c on c.id = context_id
               where not "group"::jsonb ?| '{payer,members}') as credit,
              (select coalesce(-sum(amount), 0) from items where kind = 'creditNote') as noted`,
    );
    // What a correction would have given back too is given once.
    const absorbed = total(
      invoices.flatMap(({ lines }) =>
        lines.flatMap((line) => (line.kind === "creditNote" && line.corrects ? line.amount : [])),
      ),
    );
    const earned = (await earnedBy(signed, saga))
      .plus(total(saga.contract.oneOffs.map(({ amount }) => amount as number)))
      .plus(total(terms.map(({ trueUp }) => trueUp)))
      .minus(credit)
      .minus(
        exact(noted)
          .minus(total(terms.map(({ refunded }) => refunded)))
          .minus(absorbed),
      );
    const prepaid = terms.filter(({ type }) => type === "prepaid");
    const unused = total([
      ...prepaid.map((term) => (term.status === "ended" ? term.lapsed : term.remaining)),
      saga.contract.bought ? 8 : 0,
    ]);
    expect(total(invoices.map((invoice) => invoice.total)).toFixed(), "invoiced").toBe(earned.plus(unused).toFixed());
    expect([absorbed.gte(0), absorbed.lte(noted)]).toEqual([true, true]);
    await books.read();
  },
);

/** What is left to credit depends on which invoice has the amount, so there are no credit notes here. */
export const thresholdSum = law(
  "a threshold never changes a cycle's sum",
  fc.record({ saga: sagas, threshold: thresholds }),
  async (open, { saga, threshold }) => {
    async function outcome(amount: number | undefined) {
      const steps = saga.steps.filter(({ act }) => act !== "credit");
      const signed = await live(open, { ...saga, steps, contract: { ...saga.contract, threshold: amount } });
      await windUp(signed, {});
      const invoices = await finalInvoices(signed);
      return {
        ...outcomeOf({ ...(await signed.read()), invoices }),
        all: total(invoices.map((each) => each.total)).toFixed(),
      };
    }
    expect(await outcome(threshold)).toEqual(await outcome(undefined));
  },
);

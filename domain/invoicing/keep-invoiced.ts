import type { Journal, Period } from "../accounts/index.js";
import { difference, type Fund, isSameValuation, NOTHING, type Payment, type Valuation } from "../billing/index.js";
import { grouped, sumOf } from "../values/index.js";
import { drawsOf, Purse } from "../wallet/index.js";
import { billOf } from "./bills-of.js";

/** For a period that was closed under earlier rules: records how far its facts are from what today's rules give. */
export function keepInvoiced(journal: Journal, period: Period): void {
  period.variance = { lines: new Map(), payments: [] };
  const drawn = drawsOf(period);
  const asSpent = (fund: Fund): Fund => ({
    ...fund,
    room: sumOf(drawn, (each) => (each.grantId === fund.id ? each.amount : 0n)),
  });
  const funds = new Purse(journal.catalogs, period.account, new Set()).fundsFor(period).map(asSpent);
  const bill = billOf(
    journal.catalogs,
    period,
    funds.filter(({ room }) => room > 0n),
  );

  const today = new Map<string, Valuation>(bill.lines.map(({ name, valuation }) => [name.key, valuation]));
  const lines = [...new Set([...period.lines.keys(), ...today.keys()])].map((key): [string, Valuation] => [
    key,
    difference(period.lines.get(key)?.emitted ?? NOTHING, today.get(key) ?? NOTHING),
  ]);
  const both = [...drawn, ...bill.payments.map((payment) => ({ ...payment, amount: -payment.amount }))];
  const payments = [...grouped(both, ({ charge, grantId }) => `${charge}\0${grantId}`).values()].map(
    (same): Payment => {
      const { charge, grantId } = same[0] as Payment;
      return { charge, grantId, amount: sumOf(same, ({ amount }) => amount) };
    },
  );
  period.variance = {
    lines: new Map(lines.filter(([, by]) => !isSameValuation(by, NOTHING))),
    payments: payments.filter(({ amount }) => amount !== 0n),
  };
  journal.periods.add(period);
}

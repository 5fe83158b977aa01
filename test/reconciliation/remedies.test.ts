import { afterAll, beforeAll, expect, it } from "vitest";
import { type Discrepancy, discrepancySchema } from "../../store/reconciliation/discrepancy.js";
import { mendSums, reconcile } from "../../store/reconciliation/index.js";
import { runByHand, tableOf } from "../history/by-hand.js";
import { exact, sum } from "../model/exact.js";
import { runCli } from "../support/cli.js";
import { describeOnStack } from "../support/stack.js";
import { CONTRACT_DAMAGES } from "./contract-damages.js";
import { call, finalize, promoted, startWithBooks } from "./reconciliation-fixtures.js";

const E3_CALLS = "event_id_text = 'e3' and context_id in (select id from fact_contexts where charge = 'calls')";
const BYTES = `book = 0 and quantity = 40`;
const inState = (path: string, value: string) => `state = jsonb_set(state::jsonb, '{${path}}', '${value}')::text`;
const negotiated = (terms: object) => `update subscriptions set negotiated = '${JSON.stringify(terms)}'`;

/** The damage, all that it is reported as, and by how much the remedy moves the bills. */
const DAMAGES: [damage: string, codes: string, moves?: string][] = [
  [`update facts set total_cost = total_cost + 0.01 where ${E3_CALLS}`, "factAltered"],
  [`update facts set cumulative_cost = 1 where ${E3_CALLS}`, "factAltered"],
  [`delete from facts where ${E3_CALLS}`, "factMissing sequenceGap"],
  ["delete from raw_events where id_text = 'u1'", "rawEventMissing"],
  ["delete from raw_events where id_text = 'x1'", "rawEventMissing"],
  ["update wallet_transactions set amount = amount + 1 where id = 1", "walletMismatch"],
  [`update invoices set document = replace(document::text, '"14.00"', '"13.00"')::json`, "invoiceMismatch"],
  ["delete from invoices where number = 1", "invoiceMismatch"],
  [`delete from lines where ${BYTES}`, "counterMissing"],
  ["delete from periods where customer = 'bolt'", "counterMissing"],
  ["delete from grants where id = 'gift'", "grantMissing creditMismatch"],
  ["update grants set charges = '[\"bytes\"]' where customer = 'core'", "creditMismatch"],
  [negotiated({ overrides: { fee: 6 } }), "totalMismatch"],
  ["update subscriptions set end_at = '2025-01-20'", "cycleMismatch"],

  ["update fact_totals set cost = 0 where quantity = 40", "sumsMismatch"],
  ["delete from fact_totals where quantity = 40", "sumsMismatch"],
  ["update daily_totals set cost = cost + 1 where meter = 'bytes'", "dailyTotalMismatch"],
  ["delete from daily_totals where meter = ''", "dailyTotalMismatch"],
  ["insert into daily_totals values ('2024-05-01', 0, 'USD', 'calls', 1, 1, 1)", "dailyTotalMismatch"],
  ["update grants set used = 9 where id = 'gift'", "grantMismatch"],
  [`update lines set ${inState("8", "[]")} where state like '%gift%'`, "drawsMismatch"],

  [`update lines set cost = cost + 1 where ${BYTES}`, "counterMismatch"],
  ["update lines set cost = 1 where name like '%fee%'", "counterMismatch"],
  [`update lines set ${inState("0,0", '"41"')} where ${BYTES}`, "tallyMismatch"],
  [`update lines set ${inState("0,1", "2")} where ${BYTES}`, "eventCountMismatch"],
  ["delete from verdicts where customer = 'stray'", "eventNotBilled"],
  ["update raw_events set quantity = 50 where id_text = 'u1'", "quantityMismatch", "1"],
  [negotiated({ overrides: { charges: { peak: { price: { model: "unit", unitAmount: 3 } } } } }), "costMismatch", "4"],
  ["delete from verdicts where status = 'duplicate'", "billedTwice quantityMismatch eventCountMismatch"],
];

describeOnStack("the remedy that reconciliation names", () => {
  let meterline: Awaited<ReturnType<typeof startWithBooks>>;
  beforeAll(async () => {
    meterline = await startWithBooks();
    await meterline.post("/customers/core/subscriptions", { plan: "pro", start: "2025-01-01", end: "2025-02-01" });
    await meterline.post("/customers/core/grants", { id: "welcome", amount: "3" });
    await meterline.send([call("c1", 4, { customer: "core" }), call("s1", 1, { customer: "stray", type: "unknown" })]);
    await finalize(meterline, "core", "2025-01-01T00:00:00Z");
  });
  afterAll(() => meterline.stop());

  const found = async () => (await reconcile(meterline.runtime, {})).discrepancies;
  const billed = async () => sum((await meterline.invoices()).map(({ total }) => exact(total)));

  /** As the manual says: with the triggers off, and so that no rater goes on from a copy in its memory. */
  const byHand = (...statements: string[]) =>
    meterline.runtime.db.transaction(async (tx) => {
      for (const statement of [...statements, "update accounts set holder = 0"]) await runByHand(tx, statement);
    });

  /** Does what the words say. `backup` holds the one table that was damaged. */
  async function follow({ remedy, replay }: Discrepancy, table: string): Promise<void> {
    if (remedy.includes("Void the event")) {
      await promoted(meterline, "/events/void", { events: [{ customer: "acme", type: "call", id: "e3" }] });
      await meterline.send([call("e3 anew", 3)]);
    } else if (replay) {
      await promoted(meterline, "/replay", replay);
    } else if (remedy.includes("--mend")) {
      await mendSums(meterline.runtime, {});
    } else {
      expect(remedy).toMatch(new RegExp(`Restore .*\`${table}\``));
      await byHand(`delete from ${table}`, `insert into ${table} overriding system value select * from backup`);
    }
  }

  it.each(DAMAGES)("mends: %s", async (damage, codes, moves = "0") => {
    const table = tableOf(/^\w+ (?:from |into )?(\w+)/.exec(damage)[1]);
    const before = await billed();
    await byHand("drop table if exists backup", `create table backup as select * from ${table}`, damage);
    const discrepancies = await found();
    const first = discrepancies.find(({ code }) => codes.startsWith(code)) ?? discrepancies[0];
    for (const each of first.replay ? discrepancies : [first]) await follow(each, table);

    expect(new Set(discrepancies.map(({ code }) => code))).toEqual(new Set(codes.split(" ")));
    expect(await found()).toEqual([]);
    expect((await billed()).minus(before).toFixed()).toBe(moves);
  });

  it("is tried for every code", () => {
    const tried = [...DAMAGES.map(([, codes]) => codes), ...CONTRACT_DAMAGES.map(([, , , codes]) => codes)];
    expect(new Set(tried.flatMap((codes) => codes.split(" ")))).toEqual(new Set(discrepancySchema.shape.code.options));
  });

  it("is `--mend` for sums, which leaves alone those of a fact that is altered", async () => {
    await byHand("update grants set used = 1", "update daily_totals set facts = facts + 1");
    expect(await runCli(["reconcile", "--mend"], { env: meterline.env })).toMatchObject({ code: 0 });
    await byHand("update facts set total_cost = total_cost + 1 where event_id_text = 'b1'");
    const { discrepancies } = await mendSums(meterline.runtime, {});
    expect(new Set(discrepancies.map(({ code }) => code))).toEqual(new Set(["factAltered"]));
  });
});

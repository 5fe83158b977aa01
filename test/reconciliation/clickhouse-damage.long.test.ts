import { createClient } from "@clickhouse/client";
import { afterAll, beforeAll, expect, it } from "vitest";
import { moveRest } from "../../store/history/index.js";
import { reconcile } from "../../store/reconciliation/index.js";
import { useClickHouse } from "../support/clickhouse.js";
import { describeOnStack } from "../support/stack.js";
import { call, startWithBooks } from "./reconciliation-fixtures.js";

/** The table, the damage, and all that it is reported as. */
const DAMAGES = [
  ["facts", "update figures = replaceOne(figures, '3.015', '3.025') where id_text = 'e3'", "factAltered"],
  ["facts", "delete where id_text = 'e3' and figures like '%3.015%'", "factMissing sequenceGap"],
  ["events", "delete where id_text = 'u1'", "rawEventMissing"],
  ["events", "delete where id_text = 'x1'", "rawEventMissing"],
  ["events", "update quantity = '50' where id_text = 'u1'", "quantityMismatch"],
  ["wallet_transactions", "update amount = amount + 1 where id = 1", "walletMismatch"],
  ["wallet_transactions", "delete where id = 1", "walletMismatch"],
  ["verdicts", "delete where customer = 'stray'", "eventNotBilled"],
  ["verdicts", "delete where status = 'duplicate'", "billedTwice quantityMismatch eventCountMismatch"],
];

describeOnStack("reconciliation of a damaged history in ClickHouse", () => {
  const server = useClickHouse();
  let meterline: Awaited<ReturnType<typeof startWithBooks>>;
  beforeAll(async () => {
    meterline = await startWithBooks({ CLICKHOUSE_URL: server().url });
    await meterline.send([call("s1", 1, { customer: "stray", type: "unknown" })]);
    while (await moveRest(meterline.runtime.db));
  });
  afterAll(() => meterline.stop());

  const found = async () => (await reconcile(meterline.runtime, {})).discrepancies;
  async function run(...statements: string[]) {
    const client = createClient({ url: server().url, database: meterline.runtime.environment.schema });
    for (const query of statements) await client.command({ query, clickhouse_settings: { mutations_sync: "2" } });
    await client.close();
  }

  it.each(DAMAGES)("finds in %s: %s, and balances once the table is restored", async (table, damage, codes) => {
    await run(`create table backup as ${table}`, `insert into backup select * from ${table}`);
    await run(`alter table ${table} ${damage}`);
    const discrepancies = await found();
    await run(`truncate table ${table}`, `insert into ${table} select * from backup`, "drop table backup");

    expect(new Set(discrepancies.map(({ code }) => code))).toEqual(new Set(codes.split(" ")));
    for (const { remedy } of discrepancies.filter(({ remedy }) => remedy.includes("from a backup")))
      expect(remedy).toContain(`\`${table}\``);
    expect(await found()).toEqual([]);
  });
});

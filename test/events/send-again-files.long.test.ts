import { gzipSync } from "node:zlib";
import { expect, it, onTestFinished, test } from "vitest";
import { startRoles } from "../../services/serve/index.js";
import { eventsOf, save } from "../files/saved-file.js";
import { runCli } from "../support/cli.js";
import { RATING } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { CATALOG, environment } from "./send-fixtures.js";

const DATED = "customer,type,date,quantity\nacme,call,2026-01-15,101\nacme,call,2026-02-15,102\n";

test("rate bills each row in its own month, and says where the time came from", async () => {
  const catalog = save(JSON.stringify(CATALOG), "json");
  const { stdout, stderr } = await runCli(["rate", save(DATED), "--catalog", catalog, "--json"]);
  expect(JSON.parse(stdout).invoices).toMatchObject([{ total: "1.00" }, { total: "2.00" }]);
  expect(stderr).toContain('the time is read from "date"');
  const undated = await runCli(["rate", save("customer,type,quantity\nacme,call,1"), "--catalog", catalog]);
  expect(undated.stderr).toContain("every row is dated now");
});

describeOnStack("a file that is sent again", () => {
  it("is billed once, with its time column mapped or not", async () => {
    const { send, totals } = await environment();
    await send(DATED);
    await send(DATED, "--map", "time=date");
    expect(await totals()).toEqual(["1.00", "2.00"]);
  });

  it("is billed once, packed or in another time zone, and steady usage is not taken for a repeat", async () => {
    const { send, totals } = await environment();
    const hours = (...clocks: string[]) =>
      `customer,type,time,quantity\n${clocks.map((clock) => `acme,call,2026-01-15 ${clock},101\n`).join("")}`;
    await send(hours("10:00"), "--timezone", "America/New_York");
    await send(gzipSync(hours("10:00")), "--timezone", "America/New_York");
    expect(await send(gzipSync(hours("10:00")))).toMatchObject({ sent: 0, skipped: 1 });
    expect(await send(hours("15:00"), "--timezone", "America/New_York")).toEqual({ read: 1, sent: 1, rejected: 0 });
    expect(await totals()).toEqual(["102.00"]);
  });

  it("is not billed again where version 0.1 sent it, and its new rows are", async () => {
    const { meterline, send, totals } = await environment();
    // What that version's `send` wrote for these rows.
    const old = { customer: "acme", type: "call", time: "2026-06-01T00:00:00Z", source: "" };
    await meterline.send([
      { ...old, id: "3a243c504985c342a38f91dc2ca35c30-1", quantity: "101", properties: { date: "2026-01-15" } },
      { ...old, id: "0a794aada005ef83d74da6efaf01c5ef-1", quantity: "102", properties: { date: "2026-02-15" } },
    ]);
    expect(await send(DATED, "--map", "time=date")).toEqual({ read: 2, sent: 0, rejected: 0, skipped: 2 });
    expect(await send(`${DATED}acme,call,2026-03-15,105\n`)).toMatchObject({ sent: 1, skipped: 2 });
    expect(await totals()).toEqual(["103.00", "5.00"]);
    expect(await send(DATED, "--as-new")).toMatchObject({ sent: 2 });
  });

  it("with any other map adds only the rows that were rejected, though the rater was behind", async () => {
    const { meterline, send, totals } = await environment([]);
    const file = "customer,type,time,ref,n\nacme,ping,2026-01-15,r1,7\nacme,call,2026-02-15,r2,107\n";
    await send(file, "--map", "id=ref");
    const again = send(file, "--map", "quantity=n");
    await expect.poll(() => meterline.runtime.db.query("select from sent_files"), { timeout: 30_000 }).toHaveLength(2);
    onTestFinished((await startRoles(meterline.runtime, RATING)).stop);
    expect(await again).toMatchObject({ sent: 1, skipped: 1 });
    expect(await totals()).toEqual(["1.00", "7.00"]);
  });

  it("is billed once however it spells a customer, also where version 0.1 kept the spelling", async () => {
    const { meterline, send, totals } = await environment([]);
    const fileOf = (customer: string) => `customer,type,time\n${customer},ping,2026-01-15\n`;
    const [old] = await eventsOf(fileOf("old\u00a0co"), { keepsSpelling: true });
    await meterline.runtime.db.query("insert into kept_customers values ($1)", [old.customer]);
    // The kept names are read once for each database object.
    onTestFinished((await startRoles({ ...meterline.runtime, db: { ...meterline.runtime.db } }, RATING)).stop);
    await meterline.send([old]);
    for (const customer of ["old\u00a0co", "new co", "new\u00a0co"]) await send(fileOf(customer));
    expect(await totals()).toEqual(["1.00", "1.00"]);
  });

  it("is new usage for another customer", async () => {
    const { send, totals } = await environment();
    const file = "buyer,seller,type,time\nann,bob,ping,2026-01-15\n";
    await send(file, "--map", "customer=buyer");
    await send(file, "--map", "customer=seller");
    expect(await totals()).toEqual(["1.00", "1.00"]);
  });
});

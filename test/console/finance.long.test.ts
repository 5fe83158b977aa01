import { beforeAll, expect, it } from "vitest";
import { openAllPeriods } from "../../services/invoicer/index.js";
import { createKey } from "../../store/access/index.js";
import { balances } from "../accounting/journal-fixtures.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { driveConsole } from "./drive-console.js";

const MARKUP = `<img src=x onerror="document.title='run'"><b>&amp;</b>`;
const ODD = "<i>a/b?c#d%20</i>";
const now = new Date();
const monthStart = (later: number) => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + later)).toISOString();
const start = monthStart(-1);
const LAST = start.slice(0, 7);
const unit = (unitAmount) => ({ model: "unit", unitAmount });

const catalog = () => ({
  currency: "USD",
  meters: { units: { event: "call", aggregation: "sum" } },
  priceTables: { sizes: { by: "size", per: 1000, rows: { small: { units: "1.5" }, [ODD]: { units: 2500, bulk: 4 } } } },
  plans: {
    pro: { fee: "20", charges: { units: { price: unit("0.5") } } },
    [ODD]: { charges: { units: { price: unit("2") } } },
    yen: { currency: "JPY", charges: { units: { price: unit("100") } } },
    sized: { charges: { units: { groupBy: ["size"], prices: [{ where: { size: 1 }, price: unit("1") }] } } },
  },
  invoicing: { finalize: "manual", dueIn: "P0D" },
  subscriptions: Object.entries({ acme: "pro", [ODD]: ODD, kyoto: "yen", stuck: "sized" }).map(([customer, plan]) => ({
    customer,
    plan,
    start,
  })),
});
const call = (customer, id, quantity) => ({
  id,
  customer,
  type: "call",
  time: `${LAST}-10T12:00:00Z`,
  quantity,
  properties: { note: MARKUP },
});

function suite() {
  const { own, dialog, visit, link, button, rows, expectText, press } = driveConsole(catalog);
  const get = async (path) => (await own.api.get(path)).body;
  const stat = (label) => own.page.locator(".stat", { has: own.page.getByText(label, { exact: true }) });
  const editor = (page = own.page) => page.getByLabel("Catalog", { exact: true });
  const texts = async (name) => (await rows(name).allInnerTexts()).map((text) => text.trim().replace(/\s+/g, " "));
  const expectRows = (name, expected) => expect.poll(() => texts(name), { timeout: 30_000 }).toEqual(expected);
  const edit = async (from, to) => editor().fill((await editor().inputValue()).replace(from, to));
  const ready = (name) => own.page.locator("button:not([aria-disabled=true])").getByText(name, { exact: true }).first();
  let reader: string;

  async function enter(locator) {
    await locator.waitFor();
    for (let presses = 0; !(await locator.evaluate((one) => one === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(60);
      await own.page.keyboard.press("Tab");
    }
    await own.page.keyboard.press("Enter");
  }
  async function expectSound() {
    await own.page.setViewportSize({ width: 360, height: 700 });
    const cutOff = () =>
      own.page
        .locator("html, .table")
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);
    await expect.poll(cutOff).toBe(0);
    expect(await own.page.locator("img, b, i").count()).toBe(0);
    await own.page.setViewportSize({ width: 1280, height: 800 });
  }

  beforeAll(async () => {
    const { api, meterline } = own;
    await meterline.send([
      call("acme", "a1", 100),
      call("acme", "a2", 20),
      call(ODD, "o1", 5),
      call("kyoto", "k1", 3),
      call("stuck", "s1", 1),
    ]);
    await openAllPeriods(meterline.runtime);
    await api.put(`/customers/${encodeURIComponent(ODD)}`, { name: MARKUP });
    await api.post("/customers/saver/grants", { id: "pack", amount: "60", paid: "50", currency: "USD", start });
    const [{ id }] = await meterline.invoices("acme");
    expect((await api.post(`/invoices/${id}/finalize`)).body.total).toBe("80.00");
    await api.post(`/invoices/${id}/payments`, { id: "part", amount: "30" });
    reader = (await createKey(meterline.runtime.db, "reader", ["read"], meterline.runtime.clock.nowUs())).key;
  });

  it("says what last month earned as the journal does, and opens it down to an event by keyboard", async () => {
    const { entries } = await get(`/journal?month=${LAST}`);
    expect(balances(entries.filter(({ currency }) => currency === "USD")).revenue).toBe("-90");
    await visit("/", reader);
    await expectRows("Revenue in USD by customer", ["acme 80.00", `${MARKUP} ${ODD} 10.00`]);
    await expectRows("Revenue in USD by meter", ["units 70.00", "Plan fees 20.00"]);
    await expectRows("Revenue in JPY by customer", ["kyoto 300"]);
    await expectSound();

    await enter(link("Finance"));
    await expectText(rows("Revenue in USD by month and plan").nth(1), /80\.00\s+10\.00\s+90\.00/);
    await expectSound();
    await enter(link("By charge"));
    await enter(link("70.00"));
    await expectRows("Revenue in USD by plan", ["pro 60.00", `${ODD} 10.00`]);
    await enter(link("acme"));
    await expectRows("Revenue in USD by invoice", ["units pro Invoice 1 60.00"]);
    await enter(button("Lines of units"));
    await enter(button("Facts of units"));
    await enter(rows("Facts").first().getByRole("button"));
    await own.page.reload();
    await expectText(own.page.locator("pre"), /onerror/);
    await expectSound();
    await own.page.goBack();
    await link(ODD).click();
    await expectRows("Revenue in USD by customer", [`${MARKUP} ${ODD} 10.00`]);
  });

  it("does not say that everything is rated while a request hangs", async () => {
    await own.page.clock.install();
    await visit("/");
    await expectText(stat("Lag"), /Everything is rated/);
    await own.page.route("**/overview?*", () => {});
    await own.page.clock.runFor(11_000);
    await expectText(stat("Lag"), /Unknown/);
    await own.page.clock.runFor(25_000);
    await expectText(own.page.getByRole("alert"), /may be out of date/);
    await own.page.unroute("**/overview?*");
    await expectText(stat("Lag"), /Everything is rated/);
  });

  it("shows what is deferred, overdue and held", async () => {
    await visit(`/finance/deferred?month=${LAST}`, reader);
    await expectRows("Deferred revenue in USD", ["saver 0.00 50.00 0.00 50.00"]);
    await button("Entries of saver").click();
    await expectText(rows("Entries"), /Credit bought\s+50\.00/);
    await expectSound();
    await link("Next month").click();
    await expectText(stat("Opening"), /50\.00 USD/);

    await link("Overdue").click();
    await expectText(stat("1 to 30 days"), /50\.00\s+1 invoice/);
    await expectText(rows("Overdue invoices"), /Invoice 1\s+acme.*80\.00\s+50\.00 USD/s);
    await expectSound();
    await link("Held").click();
    await expectText(rows("Held drafts"), /stuck\s+The charge units has no price for \(size: null\)/);
    await expectSound();
    await link("1 event").click();
    await expectText(rows("Dead letters"), /s1/);
    expect(await own.page.getByLabel("First day").inputValue()).toBe(`${LAST}-01`);
  });

  it.each(["", "/earned", "/deferred", "/overdue", "/held", "/shadow"])(
    "says that finance%s failed, and tries again",
    async (path) => {
      const reports = /\/(revenue|overdue-invoices|held-drafts|shadow-bills)(\?|$)/;
      await own.page.route(reports, (route) => route.abort());
      await visit(`/finance${path}?month=2001-01&last=2001-01`);
      await expectText(own.page.getByRole("alert"), /does not answer/);
      await own.page.unroute(reports);
      await button("Try again").click();
      await own.page.locator(".panel .placeholder:not(.loading), .panel table").first().waitFor();
      expect(await own.page.getByRole("alert").count()).toBe(0);
    },
  );

  it("compares a file once, and keeps its differences for a read key", async () => {
    const choose = (text) =>
      own.page.getByLabel("Their invoices").setInputFiles({
        name: "<b>old.csv",
        mimeType: "text/csv",
        buffer: Buffer.from(`customer,period_start,total\n${text}`),
      });
    await visit("/finance/shadow");
    await choose("acme,soon,1\n");
    await button("Compare").click();
    await expectText(own.page.getByRole("alert"), /old\.csv.*soon/s);
    await choose(`acme,${LAST},82.50\nkyoto,${LAST},300\n`);
    await own.page.getByLabel("Only the file's periods").check();
    await button("Compare").dblclick();
    await expectText(rows("Periods").first(), /acme.*Differs\s+80\.00\s+82\.50\s+−2\.50 USD/s);
    expect((await get("/shadow-bills")).data).toHaveLength(1);

    await visit("/finance/shadow", reader);
    await link("<b>old.csv").waitFor();
    expect(await button("Compare").count()).toBe(0);
    await link("<b>old.csv").click();
    await link("Differs (1)").click();
    await button("Lines of acme").click();
    await expectText(rows("Compared lines").last(), /units\s+120\s+60\.00/);
    await expectSound();
    await link("Our invoice").click();
    await own.page.getByRole("heading", { name: "Invoice 1" }).waitFor();
  });

  it("edits the catalog: faults at their line, the difference, last cycle's bills, and one new version", async () => {
    await visit("/catalog");
    await enter(link("Edit"));
    await edit('fee: "20"', 'fee: "-1"');
    const line = (await editor().inputValue()).split("\n").findIndex((text) => text.includes('"-1"')) + 1;
    await expectText(
      own.page.getByRole("list", { name: "Problems" }),
      new RegExp(`Line ${line}\\s+plans.pro.fee must not be negative`),
    );
    await enter(button(`Line ${line}`));
    for (let presses = 0; presses < 4; presses++) await own.page.keyboard.press("Backspace");
    await own.page.keyboard.type("25\nminimum: 1");
    await edit('"2"', '"1.5"');
    await own.page.reload();
    await expectRows("Changes", [
      "Plan pro › Fee Changed 20 25",
      "Plan pro › Minimum Added 1",
      `Plan ${ODD} › Charge units › Price › Unit amount Changed 2 1.5`,
    ]);

    await ready("Try it on the last cycle").dblclick();
    await expectRows("Largest movers in USD", ["acme 80.00 85.00 +6.3% +5.00", `${ODD} 10.00 7.50 −25.0% −2.50`]);
    await expectText(stat("Difference"), /\+2\.50 USD/);
    await own.page.getByRole("img", { name: "The largest changes in USD" }).waitFor();
    expect((await get("/replay")).data).toMatchObject([{ kind: "trial" }]);
    await expectSound();

    await ready("Apply").click();
    await press("Apply");
    await own.page.getByText("Version 3 is applied.").waitFor();
    await own.page.getByRole("heading", { name: "Changes from version 1 to 3" }).waitFor();
    expect((await get("/catalog/versions")).data.map(({ applied }) => applied)).toEqual([true, false, true]);
    await own.page.getByLabel("From version", { exact: true }).fill("2");
    await own.page.keyboard.press("Enter");
    await own.page.getByText("The two mean the same.").waitFor();
    await expectSound();
  });

  it("gives the second of two editors a conflict, and shows a refusal at its line", async () => {
    await visit("/catalog/edit");
    await edit('"100"', '"110"');
    await ready("Apply").click();
    const { text, base } = await get("/catalog/text");
    const { version } = (await own.api.put(`/catalog?base=${base}`, text.replace('"0.5"', '"0.6"'))).body;
    await press("Apply");
    await expectText(rows("Their changes"), /Unit amount\s+Changed\s+0\.5\s+0\.6/);
    expect((await get("/catalog")).version).toBe(version);
    await button(`Start again from version ${version}`).click();
    await dialog()
      .getByRole("button", { name: /Start again/ })
      .click();
    await expect.poll(() => editor().inputValue()).toMatch(/"0\.6".*"100"/s);

    await edit("JPY", "EUR");
    await ready("Apply").click();
    await press("Apply");
    await expectText(
      own.page.getByRole("list", { name: "Problems" }),
      /Line \d+\s+plans.yen bills by the month in JPY/,
    );
  });

  it("changes and withdraws a scheduled version, and lets no other edit undo it", async () => {
    const { text } = await get("/catalog/text");
    const day = monthStart(2).slice(0, 10);
    const { version } = (await own.api.put(`/catalog?effective=${day}`, text.replace('"100"', '"120"'))).body;
    await own.api.put("/catalog", text.replace("P0D", "P1D"));
    async function apply(from, to, on?) {
      await edit(from, to);
      await ready("Apply").click();
      if (on) await dialog().getByLabel("Takes effect on").fill(on);
      await press("Apply");
    }
    const minimum = [/^ {2}yen:$/m, "  yen:\n    minimum: 7"] as const;
    await visit("/catalog/edit");
    await apply(...minimum, day);
    await expectText(own.page.getByRole("alert"), `This would undo version ${version}`);
    await link(`Edit from version ${version}`).click();
    await expect.poll(() => editor().inputValue()).toMatch(/"120"/);
    await apply(...minimum);
    await own.page.getByText(`Version ${version + 2} is applied.`).waitFor();
    const changesTo = async (to) => (await get(`/catalog/changes?from=${version + 1}&to=${to}`)).changes;
    expect((await changesTo(version + 2)).map(({ after }) => after).sort()).toEqual(["120", "7"]);
    expect((await get("/catalog/text")).scheduled).toEqual([{ version: version + 2, effectiveAt: `${day}T00:00:00Z` }]);

    await link("Edit from this version").click();
    await apply(/.+/s, (await get("/catalog/text")).text);
    await own.page.getByText(`Version ${version + 3} is applied.`).waitFor();
    expect(await changesTo(version + 3)).toEqual([]);
    expect((await get("/catalog/text")).scheduled).toMatchObject([{ version: version + 3 }]);
    await expectRows("Prices in sizes", ["small 1.5", `${ODD} 2,500 4`]);
  });

  it("keeps a report on Back, and mends its differences by their buttons", async () => {
    const { db } = own.meterline.runtime;
    await db.query("update grants set used = 9 where id = 'pack'");
    await db.query("update lines set cost = cost + 1 where book = 0 and quantity = 3");
    await db.query("update accounts set holder = 0");
    let runs = 0;
    own.page.on("request", (request) => request.url().startsWith(`${own.url}/reconciliation`) && runs++);
    await visit("/reconciliation");
    await button("Reconcile").dblclick();
    await button("Remedy for Counter mismatch").click();
    await link("kyoto").click();
    await own.page.goBack();
    await own.page.reload();
    await button("Remedy for Grant mismatch").click();
    await expectSound();
    expect(runs).toBe(1);
    await button("Add up again").click();
    await own.page.getByText("Not balanced: 1 difference.").waitFor();
    if ((await button("Start the replay").count()) === 0) await button("Remedy for Counter mismatch").click();
    await button("Start the replay").dblclick();
    await button("Promote").click();
    await press("Promote");
    await own.page.getByText("The live bills have this revision.").waitFor();
    await expectSound();
    await own.meterline.caughtUp();
    await own.page.goBack();
    await button("Reconcile").click();
    await own.page.getByText("Balanced.", { exact: true }).waitFor();
  });

  it("says which events a void did not find, and offers a read key nothing to press", async () => {
    const events = ["a2", MARKUP].map((id) => ({ customer: "acme", type: "call", id }));
    const { jobId } = (await own.api.post("/events/void", { events, reason: MARKUP, dryRun: true })).body;
    await visit(`/replays/${jobId}`, reader);
    await own.page.getByText("Only 1 of the 2 events matched.").waitFor();
    await expectText(stat("Off the bills"), /10\.00 USD/);
    await expectText(rows("Not found"), /onerror/);
    await expectSound();
    expect(await button(/Promote|Cancel|Void|Discard/).count()).toBe(0);
    for (const [address, shown] of [
      ["/replays", "History"],
      ["/catalog", "Versions"],
      ["/catalog/edit", "needs an admin key"],
    ]) {
      await visit(address, reader);
      await own.page.getByText(shown).first().waitFor();
      expect(
        await button(/Start|Apply|Try it/)
          .or(link("Edit"))
          .count(),
      ).toBe(0);
    }
    await visit(`/replays/${jobId}`);
    await button("Void 1 event").click();
    await expectText(dialog(), /takes 10\.00 USD off the bills, and cannot be undone/);
  });
}

describeWithPrograms(["chromium"], "pricing's and finance's work", () => describeOnStack("in Chromium", suite));

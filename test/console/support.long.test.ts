import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { createKey } from "../../store/access/index.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { driveConsole } from "./drive-console.js";

const MARKUP = `<img src=x onerror="document.title='run'"><b>&amp;</b>`;
const DAY_MS = 86_400_000;
const day = (offset: number) => new Date(Date.now() + offset * DAY_MS).toISOString().slice(0, 10);
const charges = (unitAmount) => ({ units: { price: { model: "unit", unitAmount } } });

/** The cycles are weeks, so that a day's share of a fee is the same in every month. */
const catalog = (url: string) => ({
  currency: "USD",
  meters: { units: { event: "call", aggregation: "sum" }, seats: { event: "seat", aggregation: "timeWeighted" } },
  plans: {
    pro: { period: "week", fee: "70", charges: charges("1") },
    max: { period: "week", fee: "140", charges: charges("0.5") },
    team: { period: "week", charges: { seats: { price: { model: "unit", unitAmount: "7" } } } },
  },
  invoicing: { finalize: "manual" },
  webhooks: [{ url, events: ["invoice.finalized"] }],
});
const call = (customer, id, more = {}) => ({
  id,
  customer,
  type: "call",
  time: `${day(-1)}T12:00:00Z`,
  quantity: 10,
  ...more,
});

function suite() {
  const received: string[] = [];
  const receiver = createServer((request, response) => {
    received.push(request.headers["webhook-id"] as string);
    response.end();
  });
  beforeAll(() => new Promise<void>((resolve) => receiver.listen(0, "127.0.0.1", resolve)));
  afterAll(() => void receiver.close().closeAllConnections());
  const { own, dialog, visit, link, button, rows, expectText, fill, press } = driveConsole(() =>
    catalog(`http://127.0.0.1:${(receiver.address() as { port: number }).port}/hook`),
  );
  const get = async (path) => (await own.api.get(path)).body;
  const totals = async (customer) => (await own.meterline.invoices(customer)).map(({ total }) => total);
  const expectTotals = (customer, expected) =>
    expect.poll(() => totals(customer), { timeout: 30_000 }).toEqual(expected);
  const said = (text) => expectText(own.page.locator(".announcement"), text);
  const subscribe = (customer, more = {}) =>
    own.api.post(`/customers/${customer}/subscriptions`, { plan: "pro", start: day(-2), ...more });

  /** Of the next POST there. */
  async function onPost(url, handle) {
    let isSpent = false;
    await own.page.route(url, (route) => {
      if (isSpent || route.request().method() !== "POST") return route.fallback();
      isSpent = true;
      return handle(route);
    });
  }
  const loseAnswer = (url) => onPost(url, (route) => route.fetch().then(() => route.abort()));

  async function expectToFitPhone() {
    await own.page.setViewportSize({ width: 360, height: 700 });
    const cutOff = await own.page
      .locator("html, .table, dialog")
      .evaluateAll((all) =>
        all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.outerHTML.slice(0, 99)),
      );
    expect(cutOff).toEqual([]);
  }

  it("creates a customer by keyboard, overwrites nobody, and keeps what the form does not show", async () => {
    await visit("/customers");
    await button("New customer").focus();
    await own.page.keyboard.press("Enter");
    await own.page.reload();
    await dialog().waitFor();
    await own.page.keyboard.type("globex");
    await own.page.keyboard.press("Tab");
    await own.page.keyboard.type(`${MARKUP} Globex\n`);
    await own.page.getByRole("heading", { name: `${MARKUP} Globex` }).waitFor();
    expect(await own.page.locator("img, b").count()).toBe(0);

    await own.api.put("/customers/globex", {
      name: "Globex",
      metadata: { crm: 7 },
      billing: { purchaseOrder: "PO-1" },
    });
    await button("Edit").click();
    await fill({ Name: "Globex Café", "Country code": "XX" });
    await press("Save");
    await expectText(dialog().getByRole("alert"), /^Country code must be/);
    await fill({ "Country code": "de" });
    await press("Save");
    await said(/saved/);
    await link("Customers").first().click();
    await button("New customer").click();
    await fill({ "Customer id": "globex" });
    await press("Create");
    await expectText(dialog().getByRole("alert"), /already a customer globex/);
    expect(await get("/customers/globex")).toMatchObject({
      name: "Globex Café",
      metadata: { crm: 7 },
      billing: { purchaseOrder: "PO-1", address: { country: "DE" } },
    });
  });

  it("erases a customer once its id is typed", async () => {
    await own.api.put("/customers/leaver", { name: "Leaver Ltd" });
    await visit("/customers/leaver");
    await button("Erase").click();
    await fill({ "Customer id": "globex" });
    await press("Erase for good");
    await expectText(dialog().getByRole("alert"), /not this customer's id/);
    expect((await get("/customers/leaver")).name).toBe("Leaver Ltd");
    await fill({ "Customer id": "leaver" });
    await press("Erase for good");
    await said(/is erased/);
    await own.page.getByRole("heading", { name: "leaver", exact: true }).waitFor();
  });

  it("subscribes, amends, upgrades and cancels, and bills what each preview showed", async () => {
    await own.api.put("/customers/initech", {});
    await visit("/customers/initech");
    async function change(label, values, before, total, confirm = "Confirm") {
      await button(label).first().click();
      await fill(values);
      await press("Preview");
      await expectText(dialog().locator("tfoot"), `${total} USD`);
      await expectText(dialog(), `${before.length > 0 ? `It goes from ${before[0]}` : "It comes"} to ${total} USD.`);
      expect(await dialog().getByRole("term").allInnerTexts()).toEqual(expect.arrayContaining(Object.keys(values)));
      expect(await totals("initech")).toEqual(before);
      await press(confirm);
      await dialog().waitFor({ state: "detached" });
      await expectTotals("initech", [total]);
      await own.page.reload();
    }
    await change("Subscribe", { Plan: "pro", Starts: day(-2) }, [], "70.00");
    await own.meterline.send([call("initech", "a", { quantity: 100 })]);
    await change("Amend", { "Negotiated fee": "35", "Discount, %": "10", From: day(-2) }, ["170.00"], "125.00");
    // Four days at 35 a week and three at 140, and the usage less its discount.
    await change("Change plan", { "New plan": "max", From: day(2) }, ["125.00"], "170.00");
    await change("Cancel", { When: "day", Date: day(3) }, ["170.00"], "130.00", "Cancel the subscription");
    expect((await get("/customers/initech/subscriptions")).data).toHaveLength(3);
    await expectToFitPhone();
  });

  it("saves only the details that were edited, so that another person's edit stays", async () => {
    for (const id of ["soylent", "soylent-group"]) await own.api.put(`/customers/${id}`, { name: "Soylent" });
    await own.api.put("/customers/soylent", { name: "Soylent", billing: { legalName: "Soylent Ltd" } });
    await visit("/customers/soylent");
    await button("Edit").click();
    await fill({ City: "Leeds", "Legal name": "" });
    const billing = { legalName: "Soylent Ltd", taxId: "GB123456789", address: { country: "GB" } };
    await own.api.put("/customers/soylent", { name: "Soylent Foods", parent: "soylent-group", billing });
    await press("Save");
    await said(/saved/);
    const saved = await get("/customers/soylent");
    expect([saved.name, saved.parent]).toEqual(["Soylent Foods", "soylent-group"]);
    expect(saved.billing).toEqual({ taxId: "GB123456789", address: { city: "Leeds", country: "GB" } });
  });

  it("amends and withdraws a scheduled upgrade, and leaves the running plan as it is", async () => {
    const { id } = (await subscribe("cyberdyne")).body;
    await own.api.call("PATCH", `/subscriptions/${id}`, { plan: "max", at: day(2) });
    await visit("/customers/cyberdyne");
    async function change(row, label, values) {
      await own.page.locator(".entry", { hasText: row }).getByRole("button", { name: label }).click();
      await fill(values);
      await press("Preview");
    }
    async function confirm(total) {
      await expectText(dialog().locator("tfoot"), `${total} USD`);
      await press("Confirm");
      await dialog().waitFor({ state: "detached" });
      await expectTotals("cyberdyne", [total]);
      await own.page.reload();
    }
    await change("pro Active", "Amend", { "Negotiated fee": "35", From: day(2) });
    await expectText(dialog().getByRole("alert"), /^From must be before/);
    await press("Close");
    await change("max Scheduled", "Amend", { "Negotiated fee": "105", From: day(1) });
    await expectText(dialog().getByRole("alert"), /^From must not be before .* when max begins/);
    await fill({ From: "" });
    await press("Preview");
    // Four days at 70 a week and three at 105.
    await confirm("85.00");
    await change("max Scheduled", "Change plan", { "New plan": "pro" });
    await confirm("70.00");
    const standing = (await get("/customers/cyberdyne/subscriptions")).data.filter(({ status }) => status !== "ended");
    expect(new Set(standing.map(({ plan }) => plan))).toEqual(new Set(["pro"]));
  });

  it("grants credit and adds a charge once each, though an answer is lost", async () => {
    await subscribe("hooli");
    await own.meterline.send([call("hooli", "a", { quantity: 40 })]);
    await visit("/customers/hooli");
    await button("Grant credit").click();
    await fill({ "Amount, USD": "-5" });
    await press("Grant");
    await expectText(dialog().getByRole("alert"), /^Amount, USD/);
    await fill({ "Amount, USD": "25", Name: "goodwill", Expires: day(0) });
    await press("Grant");
    await expectText(dialog().getByRole("alert"), /^Expires must be a day after today/);
    await fill({ Expires: day(40) });
    await loseAnswer("**/grants");
    await press("Grant");
    await expectText(dialog().getByRole("alert"), /does not answer/);
    await expectText(rows("Grants"), /goodwill/);
    await press("Grant");
    await said(/25\.00 USD is in the wallet/);
    await button("Grant credit").click();
    await fill({ "Amount, USD": "25", Name: "goodwill" });
    await press("Grant");
    await expectText(dialog().getByRole("alert"), /already has a grant named goodwill/);
    await press("Close");
    await button("Add a charge").click();
    await fill({ Description: MARKUP, "Amount, USD": "12.50" });
    await press("Add the charge");
    await said(/12\.50 USD is charged/);
    await expectTotals("hooli", ["97.50"]);
    expect((await get("/customers/hooli/wallet")).grants).toHaveLength(1);
  });

  it("adds an add-on once, though its answer is lost and a proxy refuses the next attempt", async () => {
    await subscribe("vandelay");
    await visit("/customers/vandelay");
    await button("Add an add-on").click();
    await fill({ Plan: "team" });
    await press("Preview");
    await dialog().getByText("Nothing has changed yet.").waitFor();
    await loseAnswer("**/subscriptions");
    await press("Confirm");
    await expectText(dialog().getByRole("alert"), /does not answer/);
    await onPost("**/subscriptions", (route) => route.fulfill({ status: 429 }));
    await press("Confirm");
    await expectText(dialog().getByRole("alert"), /429/);
    await press("Confirm");
    await said(/Subscribed to team/);
    expect((await get("/customers/vandelay/subscriptions")).data).toHaveLength(2);
  });

  it("finalizes, credits and records a payment, finds the invoice by number, and resends its webhook", async () => {
    vi.stubEnv("METERLINE_WEBHOOK_SECRET", `whsec_${Buffer.alloc(32, 1).toString("base64")}`);
    await subscribe("stark", { start: day(-9), end: day(-2) });
    await own.meterline.send([call("stark", "a", { time: `${day(-5)}T00:00:00Z`, quantity: 30 })]);
    const [{ id }] = await own.meterline.invoices("stark");
    await visit(`/invoices/${id}`);
    await button("Finalize").click();
    await press("Finalize");
    await said(/Invoice 1 is final, at 100\.00 USD/);
    await button("Issue a credit note").click();
    await expectText(dialog(), /came to 100\.00 USD before tax/);
    await fill({ Reason: "Outage", "Amount, USD": "101" });
    await press("Issue");
    await dialog().getByRole("alert").waitFor();
    await fill({ "Amount, USD": "15" });
    await press("Issue");
    await expectText(own.page.locator("tfoot"), /−15\.00 USD/);
    await link("Invoices").first().click();
    await own.page.getByLabel("Number").fill("one");
    await button("Search").click();
    await expectText(own.page.getByRole("alert"), /^Number must be a whole number/);
    expect(await button("Try again").count()).toBe(0);
    await own.page.getByLabel("Number").fill("1");
    await button("Search").click();
    await rows("Invoices").getByRole("link").first().click();
    await button("Record a payment").click();
    expect(await dialog().getByLabel("Amount, USD").inputValue()).toBe("85.00");
    await fill({ "Amount, USD": "30", Reference: "bank" });
    await press("Record");
    await said(/55\.00 USD is due/);
    await expectText(rows("Payments").first(), /bank/);
    await button("Record a payment").click();
    await fill({ "Amount, USD": "30", Reference: "bank" });
    await press("Record");
    await expectText(dialog().getByRole("alert"), /already has a payment bank/);
    await press("Close");
    await button("Record a payment").click();
    await fill({ Reference: "rest" });
    await loseAnswer("**/payments");
    await press("Record");
    await expectText(rows("Payments").first(), /rest/);
    await press("Record");
    await said(/55\.00 USD is recorded\. 0\.00 USD is due/);
    expect(await get(`/invoices/${id}/payments`)).toMatchObject({ amountDue: "0.00", paymentStatus: "paid" });
    expect((await totals("stark")).sort()).toEqual(["-15.00", "100.00"]);
    await expectToFitPhone();

    await expect.poll(() => received.length).toBe(2);
    await link("Webhooks").click();
    await rows("Webhooks").first().getByRole("button").click();
    await expectText(own.page.locator("pre"), /"total": "-15.00"/);
    await button("Resend").click();
    await press("Resend");
    await expect.poll(() => received.length).toBe(3);
    expect(received[2]).toBe((await get("/webhooks/deliveries?order=newest")).data[0].id);
    await expectToFitPhone();
  });

  it("voids events that are picked, named or filtered, and says when some did not match", async () => {
    await subscribe("wayne");
    await own.meterline.send(
      [1, 2, 3, 4, 5, 6, 7, 8].map((n) => call("wayne", `w${n}`, { properties: { key: n > 6 ? "leaked" : "good" } })),
    );
    async function confirm(label, amount, before, after) {
      await button(label).click();
      await expectText(dialog(), `takes ${amount} USD off`);
      expect(await totals("wayne")).toEqual([before]);
      await press("Void");
      await own.page.getByText("The events are off the bills.").waitFor();
      await expectTotals("wayne", [after]);
      await visit("/events?customer=wayne");
    }
    await visit("/events?customer=wayne");
    await own.page.getByLabel("Pick event w1").check();
    await button("Void 1 event").click();
    await press("Preview");
    await own.page.getByRole("heading", { name: "Events that match" }).waitFor();
    await confirm("Void 1 event", "10.00", "150.00", "140.00");

    await button("Void by filter").click();
    await fill({ "Find them by": "ids", Type: "call", "Event ids": "w1\nw2\nw3\nw4\nw99" });
    await press("Preview");
    await own.page
      .getByText("Only 3 of the 5 events matched. Not found: 1. Voided before, or never billable: 1.")
      .waitFor();
    await own.page.reload();
    await expectText(rows("Not found"), /w99/);
    await confirm("Void 3 events", "30.00", "140.00", "110.00");

    for (const [label, value] of Object.entries({
      "First day": day(-1),
      "Last day": day(-1),
      Property: "key",
      Value: "leaked",
    }))
      await own.page.getByLabel(label).fill(value);
    await button("Search").click();
    await expect.poll(() => rows("Events").count()).toBe(2);
    await button("Void by filter").click();
    await press("Preview");
    await confirm("Void 2 events", "20.00", "110.00", "90.00");
    await own.page.getByLabel("Reason").selectOption("voided");
    await button("Search").click();
    await expect.poll(() => rows("Events").count()).toBe(6);
    await expectText(rows("Events").first(), /w8/);
    await expectToFitPhone();
  });

  it("mends and resends a rejected record, and rates an unrated one again", async () => {
    await subscribe("tyrell");
    await own.meterline.send([
      call("tyrell", "bad", { quantity: "ten" }),
      call("tyrell", "none", { quantity: undefined }),
      call("tyrell", "odd", { type: "job" }),
    ]);
    await visit("/dead-letters?customer=tyrell");
    for (const [id, total] of [
      ["bad", "73.00"],
      ["none", "76.00"],
    ]) {
      await button(`Details of event ${id}`).click();
      await button("Mend and resend").click();
      const sent = JSON.parse(await dialog().getByLabel("Event, as JSON").inputValue());
      await fill({ "Event, as JSON": JSON.stringify({ ...sent, quantity: "three" }) });
      await press("Send");
      await expectText(dialog().getByRole("alert"), /quantity/);
      await fill({ "Event, as JSON": JSON.stringify({ ...sent, quantity: 3 }) });
      await press("Send");
      await own.page.getByText("and is rated.").waitFor();
      await expectTotals("tyrell", [total]);
      await own.page.getByRole("button", { expanded: true }).click();
    }
    const { catalog: current } = await get("/catalog");
    current.meters.jobs = { event: "job", aggregation: "sum" };
    current.plans.pro.charges.jobs = { price: { model: "unit", unitAmount: "2" } };
    await own.meterline.apply(current);
    await link("Unrated").click();
    await button("Details of event odd").click();
    await button("Rate again").click();
    await press("Preview");
    await button("Promote").click();
    await dialog().getByRole("button", { name: "Promote" }).click();
    await expectTotals("tyrell", ["96.00"]);
  });

  it("shows commitments, seats and the account tree, and a read key no button that changes anything", async () => {
    await subscribe("umbrella");
    await own.api.post("/customers/umbrella/commitments", {
      id: "year",
      type: "postpaid",
      amount: "1000",
      start: day(-2),
      end: day(300),
    });
    await own.api.put("/customers/umbrella-eu", { name: "Umbrella Europe", parent: "umbrella" });
    await subscribe("umbrella-eu", { plan: "team" });
    await own.meterline.send([
      call("umbrella", "a", { quantity: 250 }),
      call("umbrella-eu", "s", { type: "seat", quantity: 12 }),
    ]);
    const { db, clock } = own.meterline.runtime;
    const { key } = await createKey(db, "reader", ["read"], clock.nowUs());
    const panel = (name) => own.page.getByRole("region", { name });
    const changes = () => own.page.locator("[aria-haspopup=dialog], [type=checkbox], dialog").count();
    await visit("/customers/umbrella?_do=grant", key);
    await expectText(panel("Commitments"), /Committed\s+1,000\.00 USD\s+Used\s+\d{3}\.\d\d USD/);
    await expectText(panel("Subscriptions"), /pro Active/);
    expect(await changes()).toBe(0);
    await expectToFitPhone();
    await panel("Account tree").getByRole("link", { name: "umbrella-eu" }).click();
    await expectText(rows("Levels"), /seats.*12$/s);
    await expectText(panel("Account tree"), /Payer\s+umbrella/);
    await link("Events").first().click();
    await rows("Events").first().waitFor();
    expect(await changes()).toBe(0);
  });

  it("finds customers by name, searches again, and keeps the page through Back and a reload", async () => {
    for (let n = 10; n < 40; n++) await own.api.put(`/customers/shop-${n}`, { name: `Corner Bakery ${n}` });
    await visit("/customers");
    await own.page.getByLabel("Name or id").fill("bak corn");
    await button("Search").click();
    await link("shop-10").waitFor();
    await own.api.put("/customers/shop-09", { name: "The Corner Bakehouse" });
    await button("Search").click();
    await link("shop-09").waitFor();
    await button("Next").click();
    await link("shop-39").click();
    await own.page.getByRole("heading", { name: "Corner Bakery 39" }).waitFor();
    await own.page.goBack();
    await own.page.reload();
    await link("shop-39").waitFor();
    await button("Previous").click();
    await link("shop-09").waitFor();
  });

  it("keeps a long form's buttons and its refusal in sight on a phone", async () => {
    await own.page.setViewportSize({ width: 360, height: 600 });
    await visit("/events?first=2026-01-01&last=2026-01-02");
    await button("Void by filter").click();
    await dialog().getByLabel("Customer id").press("Enter");
    await expectText(dialog().getByRole("alert"), /^Give a Customer id/);
    const refusal = await dialog().getByRole("alert").boundingBox();
    const confirm = await button("Preview").boundingBox();
    expect(refusal.y + refusal.height).toBeLessThan(confirm.y);
    await dialog().getByLabel("Find them by").focus();
    expect((await button("Preview").boundingBox()).y + confirm.height).toBeLessThan(600);
  });

  it("adds up and exports all of a line's facts", async () => {
    await subscribe("acme");
    await own.meterline.send(
      Array.from({ length: 1200 }, (_, n) => call("acme", `e${n}`, { quantity: "0.333333333333333333" })),
    );
    const [{ id }] = await own.meterline.invoices("acme");
    await visit(`/invoices/${id}`);
    await button("Facts of units").click();
    await expectText(
      own.page.locator(".inset"),
      /Facts\s+1,200\s+Sum of quantities\s+400\s.*Sum of amounts\s+400 USD/s,
    );
    await expectText(rows("Facts").first(), /e0\s+0\.3333\s/);
    expect(await rows("Facts").count()).toBe(100);
    const [download] = await Promise.all([own.page.waitForEvent("download"), button("Export as CSV").click()]);
    const facts = parse(readFileSync(await download.path()), { columns: true });
    expect(new Set(facts.map(({ eventId }) => eventId)).size).toBe(1200);
    expect(facts[0].amount).toBe("0.333333333333333333");
    await expectToFitPhone();
  });
}

describeWithPrograms(["chromium"], "support's work in the console", () => describeOnStack("in Chromium", suite));

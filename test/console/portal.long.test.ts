import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, it } from "vitest";
import { readPdf } from "../documents/read-pdf.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { driveConsole } from "./drive-console.js";

const MARKUP = `<img src=x onerror="document.title='run'">`;
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-downloads";
const DAY_MS = 86_400_000;
const day = (offset: number) => new Date(Date.now() + offset * DAY_MS).toISOString().slice(0, 10);
const unit = (unitAmount) => ({ model: "unit", unitAmount });

const catalog = () => ({
  currency: "USD",
  seller: { name: "Northwind AI" },
  meters: { tokens: { event: "call", aggregation: "sum" }, requests: { event: "call", aggregation: "count" } },
  plans: {
    metered: { charges: { tokens: { price: unit("0.01") } } },
    pro: {
      period: "week",
      fee: "70",
      charges: {
        tokens: { displayName: "Tokens", groupBy: ["model"], price: unit("0.01") },
        requests: { displayName: "Requests", allowance: 20, price: unit("1") },
      },
    },
  },
  invoicing: { finalize: "manual" },
  webhooks: [{ url: "http://127.0.0.1/hook", secretEnv: "METERLINE_WEBHOOK_UNSET", events: ["alert.triggered"] }],
});

function suite() {
  const { own, dialog, visit, button, rows, expectText, fill, press } = driveConsole(catalog);
  const linkFor = async (customer, body = {}) => (await own.api.post(`/customers/${customer}/portal-links`, body)).body;
  const panel = (name) => own.page.getByRole("region", { name, exact: true });
  const stat = (label) =>
    own.page.locator(".stat", { has: own.page.getByText(label, { exact: true }) }).locator(".value");
  const choose = (label, value) => own.page.getByLabel(label, { exact: true }).selectOption(value);
  const audit = async (query) => (await own.api.get(`/audit?${query}`)).body.entries;
  async function download(control) {
    const [file] = await Promise.all([own.page.waitForEvent("download"), control.click()]);
    return readFileSync(await file.path());
  }

  /** Another site, which frames the address in its query. */
  const site = createServer((request, response) => {
    const framed = new URL(request.url, own.url).searchParams.get("framed");
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(`<iframe sandbox="${SANDBOX}" height="900" src="${framed}"></iframe>`);
  });
  afterAll(() => void site.close().closeAllConnections());

  // Acme's second week began four days ago. Each day has 1,000 tokens of one model and 500 of the other.
  beforeAll(async () => {
    const { api, meterline } = own;
    await new Promise<void>((resolve) => site.listen(0, "127.0.0.1", resolve));
    await api.put("/customers/acme", { name: "Acme Robotics" });
    await api.put("/customers/acme-eu", { name: MARKUP, parent: "acme" });
    for (const customer of ["acme", "acme-eu"])
      await api.post(`/customers/${customer}/subscriptions`, { plan: "pro", start: day(-11) });
    await api.put("/customers/idle", {});
    await api.post("/customers/acme/grants", { id: "gift", amount: "100", start: day(-2) });
    await api.post("/customers/acme/commitments", {
      id: "year",
      type: "postpaid",
      amount: "1000",
      start: day(-11),
      end: day(59),
    });
    await meterline.send(
      Array.from({ length: 11 }, (_, back) => `${day(-1 - back)}T12:00:00Z`).flatMap((time) =>
        [
          ["large", 1000],
          [MARKUP, 500],
        ].map(([model, quantity]) => {
          return {
            id: `${time} ${model}`,
            customer: "acme",
            type: "call",
            time,
            quantity,
            properties: { model, region: "eu" },
          };
        }),
      ),
    );
    await api.post(`/invoices/${(await meterline.invoices("acme"))[0].id}/finalize`);
  });

  it("shows spend, usage by dimension, allowances, credit and commitments, and keeps its view on a reload", async () => {
    const { url, token } = await linkFor("acme", { dimensions: ["region"] });
    const leaks = [];
    own.page.on(
      "request",
      (sent) => `${sent.url()} ${sent.headers().referer}`.includes(token) && leaks.push(sent.url()),
    );
    await own.page.goto(url);
    await expectText(stat("Usage so far"), /^60.00 USD/);
    await expectText(stat("Forecast"), /^(8[4-9]|9\d|10[0-5])\.\d\d USD/);
    await expectText(panel("Included in your plan"), /Requests 8 of 20 used, 12 left/);
    await expectText(panel("Credit"), /40.00 USD is left. New credit can also pay/);
    await expectText(panel("Commitments"), /Used\s+105.00 USD\s+Left to use\s+895.00 USD/);

    await panel("Commitments").getByText("Show as a table").click();
    await expectText(rows("Commitment used and left in each cycle").first(), /895.00\s+105.00/);

    await choose("Of", "tokens");
    await choose("Split by", "model");
    await choose("Show", "quantity");
    await choose("Time", "previous");
    await own.page.reload();
    await panel("Usage").getByText("Show as a table").click();
    await expect.poll(() => rows("Quantity by day").count()).toBe(7);
    await expectText(rows("Quantity by day").first(), /1,000\s+500/);
    await panel("Usage").getByRole("columnheader", { name: MARKUP }).waitFor();
    expect(String(await download(button("Download CSV")))).toMatch(/^start,localStart,meter,group.model,quantity,cost/);
    expect([await own.page.title(), leaks]).toEqual(["Usage and billing", []]);
  });

  it("gives an invoice's PDF, shows a child's account, and fits a phone", async () => {
    await own.page.setViewportSize({ width: 360, height: 700 });
    await own.page.goto((await linkFor("acme")).url);
    await expectText(rows("Invoices"), /Invoice 1/);
    expect(readPdf(await download(button("PDF"))).text).toContain("Acme Robotics");
    const widths = await own.page
      .locator("html, .table")
      .evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
    expect(Math.max(...widths)).toBe(0);

    await choose("Account", "acme-eu");
    await own.page.getByRole("heading", { name: MARKUP }).waitFor();
    await expectText(panel("Usage"), /There is no usage in this time/);
    await expectText(panel("Invoices"), /No invoice has been issued/);
    await own.page.goBack();
    await expectText(stat("Usage so far"), /^60.00/);
  });

  it("sets a spend alert by keyboard, which the operator hears of, and removes it once for a double click", async () => {
    await own.page.goto((await linkFor("acme")).url);
    const field = own.page.getByLabel("Amount, USD");
    await field.fill("lots");
    await field.press("Enter");
    await expectText(panel("Spend alert").getByRole("alert"), /^Amount, USD/);
    await field.fill("50");
    await field.press("Enter");
    await own.page.getByText("Usage has reached your alert of 50.00 USD").waitFor();
    const sent = async () => (await own.api.get("/webhooks/deliveries")).body.data.map(({ payload }) => payload.data);
    await expect.poll(sent, { timeout: 30_000 }).toMatchObject([{ customer: "acme", threshold: "50", value: "60" }]);

    const methods = [];
    own.page.on("request", (request) => request.method() === "GET" || methods.push(request.method()));
    await button("Remove").dblclick();
    await button("Set alert").waitFor();
    expect(methods).toEqual(["DELETE"]);
  });

  it("shows a payer that has no plan what its members have run up", async () => {
    await own.api.put("/customers/holding", {});
    await own.api.put("/customers/branch", { parent: "holding" });
    await own.api.post("/customers/branch/subscriptions", { plan: "metered", start: day(0) });
    const time = new Date().toISOString();
    await own.meterline.send([{ id: "1", customer: "branch", type: "call", time, quantity: 1200 }]);
    await expect.poll(async () => (await own.api.get("/customers/holding/summary")).body.invoiceId).not.toBeNull();
    await own.page.goto((await linkFor("holding")).url);
    await expectText(stat("Bill so far"), /^12.00 USD/);
    await expectText(stat("Usage so far"), /^12.00 USD/);
    await choose("Accounts", "each");
    await panel("Usage").getByText("Show as a table").click();
    await panel("Usage").getByRole("columnheader", { name: "branch" }).waitFor();
    await choose("Accounts", "none");
    await expectText(panel("Usage"), /There is no usage in this time/);
  });

  it("shows the bill so far, however many invoices are drafted ahead", async () => {
    await own.api.post("/customers/ramp/subscriptions", { plan: "pro", start: day(-1) });
    for (let week = 0; week <= 6; week++) {
      const term = { start: day(7 * week - 1), end: day(7 * week + 6) };
      const made = await own.api.post("/customers/ramp/commitments", {
        id: `w${week}`,
        type: "prepaid",
        amount: "9",
        ...term,
      });
      expect(made.status).toBe(201);
    }
    await own.page.goto((await linkFor("ramp")).url);
    await expectText(stat("Bill so far"), /^70.00 USD/);

    const { data } = (await own.api.get("/invoices?customer=ramp")).body;
    const first = data.find(({ kind, periodStart }) => kind === "advance" && periodStart.startsWith(day(-1)));
    expect((await own.api.post(`/invoices/${first.id}/finalize`)).status).toBe(200);
    await own.page.reload();
    await expectText(rows("Invoices"), /Invoice \d+, in advance/);
  });

  it("says when it waits, fails, has no plan or has no link", async () => {
    const { url } = await linkFor("idle");
    const held = [];
    await own.page.route("**/summary", (route) => void held.push(route));
    await own.page.goto(url);
    await own.page.getByRole("status").getByText("Loading…").waitFor();
    await expect.poll(() => held.length).toBeGreaterThan(0);
    await Promise.all(held.map((route) => route.abort()));
    await own.page.unroute("**/summary");
    await button("Try again").click();
    await own.page.getByText("No plan covers this account now.").waitFor();
    await own.page.goto(`${own.url}/portal/`);
    await expectText(own.page.getByRole("alert"), /The link is incomplete/);
  });

  it("can be framed by another site, as the console cannot", async () => {
    const page = await own.page.context().browser().newPage();
    const framing = (address) =>
      page.goto(`http://localhost:${(site.address() as { port: number }).port}/?framed=${encodeURIComponent(address)}`);
    await framing((await linkFor("acme")).url);
    await page.frameLocator("iframe").getByRole("heading", { name: "Acme Robotics" }).waitFor();
    const refused = page.waitForEvent("requestfailed", (request) => request.url() === `${own.url}/`);
    await framing(`${own.url}/`);
    expect((await refused).failure().errorText).toMatch(/BLOCKED_BY_RESPONSE/);
    await page.close();
  });

  it("is made and revoked in the console, whose audit log says who did it", async () => {
    const { key } = (await own.api.post("/keys", { name: "maria", scopes: ["admin"] })).body;
    await visit("/customers/acme-eu", key);
    await button("Make a portal link").click();
    await fill({ "Works for": "PT1H" });
    await press("Make the link");
    const url = await dialog().locator("pre").innerText();
    await button("Close").click();
    await button("Revoke link").click();
    await press("Revoke");
    await expectText(rows("Portal links"), /Revoked/);
    expect((await audit("actor=maria")).map(({ action }) => action)).toEqual([
      "portalLink.revoke",
      "portalLink.create",
    ]);

    await own.page.getByRole("main").getByRole("link", { name: "Audit log" }).click();
    await own.page.getByLabel("Who").fill("maria");
    await own.page.keyboard.press("Enter");
    await expect.poll(() => rows("Changes").count()).toBe(2);
    await button("Details of portalLink.revoke").click();
    await own.page.reload();
    await expectText(own.page.locator(".opened"), /revokedAt\s+None\s+20/);
    await own.page.getByLabel("Who").fill("nobody");
    await button("Search").click();
    await own.page.getByText("No change matches.").waitFor();

    // The portal neither uses the operator's key in this tab, nor signs the operator out.
    await own.page.goto(url);
    await expectText(own.page.getByRole("alert"), /The link is unknown or revoked/);
    await own.page.goto(`${own.url}/#/audit`);
    await button("Details of portalLink.revoke").waitFor();
  });
}

describeOnStack("the portal", () => describeWithPrograms(["chromium", "pdftotext"], "in a browser", suite));

import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, inject, it } from "vitest";
import { findProgram } from "../../scripts/stack/index.js";
import { createKey } from "../../store/access/index.js";
import { readPdf } from "../documents/read-pdf.js";
import { apiClient } from "../support/api.js";
import { type RunningProcess, startScript } from "../support/cli.js";
import { ADMIN_KEY, type Meterline, stackEnv, startMeterline } from "../support/meterline.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { buildWithConsole } from "./build-console.js";

const MARKUP = `<img src=x onerror="document.title='run'"><b>&amp;</b>`;
const ODD_ID = "<i>a/b?c#d%20</i>";
const DAY_MS = 86_400_000;

/** Acme's month began ten days ago, so no period ends during the test. */
const start = new Date(Date.now() - 10 * DAY_MS).toISOString();
const catalog = (unitAmount) => ({
  currency: "USD",
  meters: { units: { event: "call", aggregation: "sum" } },
  plans: { pro: { fee: "20", charges: { units: { allowance: 100, price: { model: "unit", unitAmount } } } } },
  subscriptions: ["acme", ODD_ID].map((customer) => ({ customer, plan: "pro", start })),
});
const time = new Date(Date.now() - DAY_MS).toISOString();
const call = (id, more = {}) => ({ id, customer: "acme", type: "call", time, quantity: 10, ...more });

let product: Awaited<ReturnType<typeof buildWithConsole>>;
let meterline: Meterline;
let server: RunningProcess;
let browser: Browser;
let url: string;
let page: Page;
let faults: string[];

const open = (hash = `key=${ADMIN_KEY}`) => page.goto(`${url}/#${hash}`);
const link = (name) => page.getByRole("link", { name, exact: true });
const button = (name) => page.getByRole("button", { name, exact: true });
const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
const stat = (label) => page.locator(".stat", { has: page.getByText(label, { exact: true }) }).locator(".value");
const expectText = (locator, text) => expect.poll(() => locator.innerText(), { timeout: 30_000 }).toMatch(text);
const rows = (name) => page.getByRole("table", { name, exact: true }).locator("> tbody > tr");

async function openInvoice() {
  await open();
  await open("/customers/acme");
  await link("Open the draft invoice").click();
  await heading("Draft invoice");
}

async function tabTo(locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    const outline = await locator.evaluate(
      (one) => one === document.activeElement && getComputedStyle(one).outlineStyle,
    );
    if (outline) return expect(outline).toBe("solid");
  }
  throw new Error(`Tab never reached ${locator}`);
}

function suite() {
  beforeAll(async () => {
    const env = stackEnv();
    product = await buildWithConsole();
    meterline = await startMeterline({ env, catalog: catalog("0.5") });
    const main = relative(inject("distDir"), join(product.distDir, "cli/main.js"));
    server = startScript(main, ["serve", "--roles", "api", "--port", "0"], { env });
    [, url] = await server.waitForOutput(/"url":"([^"]+)"/, 120_000);
    await meterline.send([
      ...Array.from({ length: 12 }, (_, index) => call(`e${index}`, { properties: { note: `${MARKUP} ${index}` } })),
      call("e0", { properties: { note: `${MARKUP} 0` } }),
      call("no-number", { quantity: undefined }),
      call("no-meter", { type: "other" }),
      call("huge", { customer: ODD_ID, quantity: "9007199254741093" }),
    ]);
    await apiClient(url).put(`/customers/${encodeURIComponent(ODD_ID)}`, { name: MARKUP });
    await apiClient(url).post(`/customers/${encodeURIComponent(ODD_ID)}/grants`, { id: "gift", amount: "5" });
    const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
    await meterline?.stop();
    product?.remove();
  });

  beforeEach(async () => {
    page = await browser.newPage();
    faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
  });
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  it("serves its files with no key under a strict policy, and nothing else", async () => {
    const anyone = apiClient(url, null);
    const { status, headers, body } = await anyone.get("/");
    expect([status, headers.get("content-security-policy")]).toEqual([
      200,
      expect.stringMatching(/^default-src 'none'/),
    ]);
    const script = await anyone.get(/src="\.(.+?)"/.exec(body)[1]);
    expect([script.status, script.headers.get("cache-control")]).toEqual([200, expect.stringContaining("immutable")]);
    expect((await anyone.get("/assets/missing.js")).status).toBe(404);
    expect((await anyone.get("/assets/..%2Findex.html")).status).toBe(400);
    expect((await anyone.get("/overview")).status).toBe(401);
  });

  it("asks for a key, refuses a wrong one, and forgets it on signing out", async () => {
    await open("/customers");
    await page.getByLabel("API key").fill("wrong");
    await page.keyboard.press("Enter");
    await expectText(page.getByRole("alert"), /unknown or revoked/);
    await page.getByLabel("API key").fill(ADMIN_KEY);
    await page.keyboard.press("Enter");
    await link("acme").waitFor();
    await page.reload();
    await button("Sign out").click();
    await page.reload();
    await heading("Sign in");
    await open("key=revoked");
    await expectText(page.getByRole("alert"), /unknown or revoked/);
  });

  it("signs in from the address, and shows the overview with every digit", async () => {
    await open();
    // Usage of …506.50, and ten or eleven days of two fees.
    await expectText(stat("Revenue"), /^4,503,599,627,370,5(19|2[0-2])\.\d\d USD/);
    expect(page.url()).toBe(`${url}/#/`);
    await expectText(stat("Events"), /^16\b/);
    await page.getByRole("img", { name: "Daily revenue in USD" }).waitFor();
    await link("Missing number").click();
    await heading("Events");
    await expectText(rows("Events"), /no-number.*Rejected/s);
  });

  it("shows a customer's allowance and bill, and opens a line down to its raw events", async () => {
    await open();
    await open("/customers/acme");
    await expectText(stat("Running bill"), "30.00 USD");
    await expectText(rows("Usage against allowance"), /120% of 100\s+120\s+20\s+10\.00/);
    await link("Open the draft invoice").click();
    await button("Facts of units").click();
    await expect.poll(() => rows("Facts").count()).toBe(12);
    await expectText(rows("Facts").last(), /e11\s+10\s+10\s+5/);
    await rows("Facts").last().getByRole("button").click();
    await page.reload();
    expect(JSON.parse(await page.locator("pre").innerText())).toEqual({ note: `${MARKUP} 11` });
  });

  it("prints the invoice alone, and fits a narrow screen", async () => {
    await page.setViewportSize({ width: 375, height: 700 });
    await openInvoice();
    await button("Facts of units").click();
    await rows("Facts").first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await page.emulateMedia({ media: "print" });
    const printed = await page.locator("body").innerText();
    expect(printed).toMatch(/^Draft invoice.*acme.*Total\s+30\.00 USD/s);
    expect(printed).not.toMatch(/Sign out|Print|Exactly/);
  });

  it("downloads the invoice as a PDF", async () => {
    await openInvoice();
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download PDF").click()]);
    expect(download.suggestedFilename()).toBe("Draft invoice.pdf");
    expect(readPdf(readFileSync(await download.path())).text).toContain("Total (USD) 30.00");
  });

  it("shows users' markup as text, and links to a customer with any id", async () => {
    await open();
    await link("Customers").click();
    await link(ODD_ID).click();
    await heading(MARKUP);
    await expectText(rows("Grants"), /gift.*5\.00 USD/s);
    await link("Open the draft invoice").click();
    await page.getByText(MARKUP, { exact: true }).waitFor();
    expect(await page.locator("img, b, i").count()).toBe(0);
  });

  it("works by keyboard alone, with the focus in sight", async () => {
    await open();
    await tabTo(link("Events"));
    await page.keyboard.press("Enter");
    await tabTo(page.getByLabel("Event id"));
    await page.keyboard.type("e7\n");
    await expect.poll(() => rows("Events").count()).toBe(1);
    await tabTo(button("Details of event e7"));
    await page.keyboard.press("Space");
    await expectText(page.locator("pre"), /<\/b> 7/);
    await page.goBack();
    await expect.poll(() => page.getByLabel("Event id").inputValue()).toBe("");
  });

  it("says so when the server does not answer, and tries again", async () => {
    await page.route("**/invoices?*", (route) => route.abort(), { times: 1 });
    await open();
    await link("Invoices").click();
    await expectText(page.getByRole("alert"), /does not answer/);
    await button("Try again").click();
    await expect.poll(() => rows("Invoices").count()).toBe(2);
  });

  it("gives up on a server that stays silent", async () => {
    await page.clock.install();
    await page.route("**/invoices?*", () => {});
    await open();
    await Promise.all([page.waitForRequest("**/invoices?*"), link("Invoices").click()]);
    await page.clock.fastForward(20_000);
    await expectText(page.getByRole("alert"), /did not answer within 20 seconds/);
  });

  it("shows a catalog's changes, tries them in a replay, promotes it, and reconciles", async () => {
    await meterline.apply(catalog("0.25"));
    const { db, clock } = meterline.runtime;
    await open(`key=${(await createKey(db, "reader", ["read"], clock.nowUs())).key}`);
    await link("Catalog").click();
    await expectText(rows("Changes"), /Unit amount\s+Changed\s+0\.5\s+0\.25/);
    await link("Replays").click();
    await heading("History");
    expect(await button("Start a dry run").count()).toBe(0);

    await open();
    await link("Replays").click();
    await page.getByLabel("Customer id").fill("acme");
    await page.getByLabel("Catalog version").fill("2");
    await button("Start a dry run").click();
    await expectText(rows("Difference by period"), /acme.*30\.00\s+25\.00\s+−5\.00 USD/s);
    await page.getByRole("img", { name: /largest changes in USD/ }).waitFor();
    await button("Promote").click();
    await page.keyboard.press("Enter");
    expect((await meterline.invoices("acme"))[0].total).toBe("30.00");
    await button("Promote").click();
    await page.getByRole("dialog").getByRole("button", { name: "Promote" }).click();
    await page.getByText("The live bills have this revision.").waitFor();
    await meterline.caughtUp();

    await openInvoice();
    await expectText(page.locator("tfoot"), /25\.00 USD/);
    await button("Facts of units").click();
    await rows("Facts").filter({ hasText: "Correction" }).getByRole("button").click();
    await heading("The facts of revision 1");
    await link("Reconciliation").click();
    await button("Reconcile").click();
    await page.getByText("Balanced.", { exact: true }).waitFor();
    await expectText(stat("Read"), /^16\b/);
  });

  it("shows a cycle's parts, and why its draft is held", async () => {
    const sized = {
      charges: {
        units: { groupBy: ["size"], prices: [{ where: { size: 1 }, price: { model: "unit", unitAmount: "1" } }] },
      },
    };
    const { plans, ...rest } = catalog("0.25");
    await meterline.apply({ ...rest, plans: { ...plans, sized } });
    const subscribe = (plan, from) => apiClient(url).post("/customers/moved/subscriptions", { plan, start: from });
    await subscribe("pro", start);
    await subscribe("sized", time);
    await meterline.send([call("m1", { customer: "moved", time: start }), call("m2", { customer: "moved" })]);
    await open();
    await open("/customers/moved");
    await expectText(rows("Usage against allowance").first(), /units.*–.*UTC/s);
    await expectText(rows("Invoices"), /Held/);
    await link("Open the draft invoice").click();
    await page.getByText("This draft will not be finalized by itself. The charge units has no price").waitFor();
  });
}

describeWithPrograms(["chromium"], "the console", () => describeOnStack("in Chromium", suite));

import { join, relative } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, inject } from "vitest";
import { findProgram } from "../../scripts/stack/index.js";
import { apiClient } from "../support/api.js";
import { type RunningProcess, startScript } from "../support/cli.js";
import { ADMIN_KEY, type Meterline, stackEnv, startMeterline } from "../support/meterline.js";
import { buildWithConsole } from "./build-console.js";

/** A real server for the suite, and a new page for each test, which fails on any fault in it. The fields are filled in later. */
export function driveConsole(catalog: () => object, variables: Record<string, string> = {}) {
  const own = {} as { meterline: Meterline; api: ReturnType<typeof apiClient>; url: string; page: Page };
  let product: Awaited<ReturnType<typeof buildWithConsole>>;
  let server: RunningProcess;
  let browser: Browser;
  let faults: string[];

  beforeAll(async () => {
    const env = stackEnv(variables);
    product = await buildWithConsole();
    own.meterline = await startMeterline({ env, catalog: catalog() });
    const main = relative(inject("distDir"), join(product.distDir, "cli/main.js"));
    server = startScript(main, ["serve", "--roles", "api", "--port", "0"], { env });
    [, own.url] = await server.waitForOutput(/"url":"([^"]+)"/, 120_000);
    own.api = apiClient(own.url);
    const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
    await own.meterline?.stop();
    product?.remove();
  });

  beforeEach(async () => {
    own.page = await browser.newPage();
    faults = [];
    own.page.on("pageerror", (error) => faults.push(error.message));
    own.page.on("request", (request) => request.url().startsWith(`${own.url}/`) || faults.push(request.url()));
    own.page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
  });
  afterEach(async () => {
    await own.page.close();
    expect(faults).toEqual([]);
  });

  const dialog = () => own.page.getByRole("dialog");
  return {
    own,
    dialog,
    async visit(address: string, key = ADMIN_KEY) {
      await own.page.goto(`${own.url}/#key=${key}`);
      await own.page.goto(`${own.url}/#${address}`);
    },
    link: (name) => own.page.getByRole("link", { name, exact: true }),
    button: (name) => own.page.getByRole("button", { name, exact: true }),
    rows: (name) => own.page.getByRole("table", { name, exact: true }).locator("> tbody > tr"),
    expectText: (locator, text) => expect.poll(() => locator.innerText(), { timeout: 30_000 }).toMatch(text),
    /** Fills in the open dialog, by label. */
    async fill(values: Record<string, string>) {
      for (const [label, value] of Object.entries(values)) {
        const control = dialog().getByLabel(label, { exact: true });
        if (await control.evaluate((one) => one.tagName === "SELECT")) await control.selectOption(value);
        else await control.fill(value);
      }
    },
    /** Every confirmation is a double click, which must act once. */
    async press(name: string) {
      await dialog().getByRole("button", { name, exact: true }).dblclick();
    },
  };
}

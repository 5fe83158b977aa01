import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import Stripe from "stripe";
import { expect, it, onTestFinished } from "vitest";
import { freePort, projectRoot } from "../../scripts/stack/index.js";
import { booksForTest, call } from "../invoicing/invoicing-fixtures.js";
import { eventually } from "../support/eventually.js";
import { describeWithPrograms } from "../support/stack.js";
import { catalogWith, collectorOf, stripeVariables, WEBHOOK_SECRET } from "./payment-fixtures.js";
import { SECRET_KEY } from "./stripe-simulator.js";

const CARDS = { good: "4242424242424242", declined: "4000000000000341" };

describeWithPrograms(["python3"], "localstripe", () => {
  it("charges cards for invoices and top-ups, and signs its own webhooks", { timeout: 400_000 }, async () => {
    const [venv, port] = [join(projectRoot, ".cache/localstripe"), await freePort()];
    execFileSync("python3", ["-m", "venv", venv]);
    execFileSync(join(venv, "bin/pip"), ["install", "--quiet", "localstripe==1.15.10"], { stdio: "pipe" });
    const script = join(projectRoot, "examples/stripe/simulator.py");
    const simulator = spawn(join(venv, "bin/python"), [script, String(port)], { stdio: "ignore" });
    onTestFinished(() => void simulator.kill());

    const url = `http://127.0.0.1:${port}`;
    const books = await booksForTest({ env: stripeVariables(url), catalog: catalogWith() });
    const body = JSON.stringify({ url: `${books.url}/webhooks/stripe`, secret: WEBHOOK_SECRET });
    await eventually(() => fetch(`${url}/_config/webhooks/meterline`, { method: "POST", body }));
    const stripe = new Stripe(SECRET_KEY, { host: "127.0.0.1", port, protocol: "http", telemetry: false });
    const { statusOf, notices } = collectorOf(books, url);
    books.setTime("2026-02-10");
    await books.start("invoicer");

    const invoices: { id: string }[] = [];
    for (const [name, number] of Object.entries(CARDS)) {
      const token = await stripe.tokens.create({ card: { number, exp_month: "12", exp_year: "2040", cvc: "123" } });
      const { id } = await stripe.customers.create({ source: token.id });
      await books.put(`/customers/${name}`, { billing: { stripeCustomerId: id, taxes: ["vat"] } });
      await books.post(`/customers/${name}/subscriptions`, { plan: "JPY", start: "2026-01-01" });
      await books.send([call(name, "01-05", 1050)]);
      invoices.push(await books.finalize(name, "01-01"));
      await books.put(`/customers/${name}/wallet/top-up`, { below: 100, amount: 500 });
    }
    await expect.poll(() => Promise.all(invoices.map(statusOf))).toEqual(["paid", "failed"]);
    expect((await stripe.invoices.list()).data).toMatchObject(Array(2).fill({ total: 1250, currency: "jpy" }));
    await expect.poll(async () => (await books.get("/customers/good/wallet")).body.balance).toBe("500");
    await expect
      .poll(() => notices("wallet.topUpFailed", "declined"))
      .toMatchObject([{ error: "Your card was declined." }]);
    expect((await books.get("/customers/declined/wallet")).body.grants).toEqual([]);
  });
});

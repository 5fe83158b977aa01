/** Each example's invoices, worked out from its usage file by the price list's own arithmetic. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { exact, greatest, least, sum, toMinor, ZERO } from "../model/exact.js";
import { runCli } from "../support/cli.js";

const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));

function partition(rows, keyOf) {
  const keys = [...new Set(rows.map(keyOf))].sort();
  return keys.map((key) => rows.filter((row) => keyOf(row) === key));
}
const total = (rows, amountOf) => sum(rows.map((row) => exact(amountOf(row))));
const cents = (amount) => toMinor(amount, "USD");
const above = (quantity, free) => greatest(exact(quantity).minus(free), ZERO);
const byHour = (rows) => partition(rows, ({ time }) => time.slice(0, 13));

/** `linesOf` gives the rounded lines of one customer's invoice. */
async function expectInvoices(name, totals, linesOf) {
  const cwd = join(EXAMPLES, name);
  const { code, stdout, stderr } = await runCli(["rate", "usage.csv", "--catalog", "catalog.yaml", "--json"], { cwd });
  expect(code, stderr).toBe(0);
  const { events, invoices } = JSON.parse(stdout);
  const rows = parse(readFileSync(join(cwd, "usage.csv")), { columns: true });
  expect(events.rated).toBe(rows.length);
  const expected = partition(rows, ({ customer }) => customer).map((own) =>
    linesOf(own, own[0].customer)
      .map((amount) => amount.toFixed(2))
      .sort(),
  );
  expect(invoices.map(({ lines }) => lines.map(({ amount }) => amount).sort())).toEqual(expected);
  expect(Object.fromEntries(invoices.map((invoice) => [invoice.customer, invoice.total]))).toEqual(totals);
}

test("llm-api", () =>
  expectInvoices(
    "llm-api",
    { acme: "116.68", "birchwood-legal": "100.00", "cobalt-games": "12.80" },
    (rows, customer) => {
      const PER_MILLION = {
        large: { input: 3, cached: "0.3", output: 15 },
        small: { input: "0.8", cached: "0.08", output: 4 },
      };
      const usage = partition(rows, ({ model, mode }) => model + mode).flatMap((group) => {
        const { model, mode } = group[0];
        const line = (some, kind, factor = 1) =>
          total(some, (row) => row[kind] || 0)
            .times(PER_MILLION[model][kind])
            .times(factor)
            .div(mode === "batch" ? 2e6 : 1e6);
        const [short, long] = [
          group.filter(({ input }) => input <= 200_000),
          group.filter(({ input }) => input > 200_000),
        ];
        return [line(short, "input"), line(long, "input", 2), line(group, "cached"), line(group, "output")]
          .filter((cost) => cost.gt(0))
          .map(cents);
      });
      return customer === "cobalt-games" ? usage : [exact(100), ...usage, least(sum(usage), exact(120)).neg()];
    },
  ));

test("serverless", () =>
  expectInvoices("serverless", { acme: "21.94", "cobalt-games": "0.00" }, (rows) => {
    const gbSeconds = total(rows, (row) => exact(row.duration_ms).ceil().times(row.memory_gb).div(1000));
    return [above(rows.length, 100).times("0.0002"), above(gbSeconds, 10_000).times("0.0000166667")].map(cents);
  }));

test("storage", () =>
  expectInvoices("storage", { acme: "117.95" }, (rows) => {
    const gbMonths = total(byHour(rows), (hour) => Math.max(...hour.map(({ gb }) => Number(gb)))).div(720);
    // Each tier takes half a cent off the one before.
    return [cents(gbMonths.times("0.025").minus(above(gbMonths, 1000).plus(above(gbMonths, 5000)).times("0.005")))];
  }));

test("monitoring", () =>
  expectInvoices("monitoring", { acme: "90.00" }, (rows) => {
    const busiestFirst = byHour(rows)
      .map((hour) => new Set(hour.map(({ host }) => host)).size)
      .sort((a, b) => b - a);
    // 99% of 720 hours is 712.8, so the 713th lowest is billed and 7 are above it.
    return [exact(busiestFirst[7]).times(18)];
  }));

test("warehouse", () =>
  expectInvoices("warehouse", { acme: "8919.39", "birchwood-legal": "403.66" }, (rows, customer) => {
    const nodeHours = total(rows, ({ seconds, nodes }) => Math.max(60, Math.ceil(seconds)) * nodes).div(3600);
    if (customer !== "acme") return [cents(nodeHours.times(3))];
    const usage = cents(nodeHours.times("2.4"));
    return [exact(6000), usage, least(usage, exact(6000)).neg()];
  }));

test("messaging", () =>
  expectInvoices("messaging", { acme: "45.08" }, (rows) =>
    partition(rows, ({ country }) => country).flatMap((messages) => {
      const priceOf = ({ country, time }) =>
        ({ DE: time < "2025-09-16" ? "0.075" : "0.092", US: "0.0079", CA: "0.0079" })[country] ?? "0.12";
      const segments = messages.flatMap((message) => Array(Number(message.segments || 1)).fill(priceOf(message)));
      return partition(segments.slice(20), (price) => price).map((prices) => cents(total(prices, (price) => price)));
    }),
  ));

test("the usage files are what the generator writes", ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "meterline-examples-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, [join(EXAMPLES, "generate-usage.mjs"), folder]);
  expect(readdirSync(folder)).toHaveLength(6);
  for (const name of readdirSync(folder)) {
    const [written, kept] = [folder, EXAMPLES].map((root) => readFileSync(join(root, name, "usage.csv"), "utf8"));
    expect(kept.split(/\r?\n/)).toEqual(written.split("\n"));
  }
});

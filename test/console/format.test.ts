import { expect, it } from "vitest";
import { figure, fine, money, quantity, signed } from "../../console/format/numbers.js";
import { inWords } from "../../console/format/problems.js";
import { period, spanOfDays } from "../../console/format/times.js";
import { monthStart } from "../../console/portal/local-times.js";

const INPUTS = [
  { name: "first", field: "from", label: "First day" },
  { name: "to", label: "Last day" },
];

it.each([
  [figure("9007199254740993.000000000000000001"), "9,007,199,254,740,993.000000000000000001"],
  [figure("-123456.50"), "−123,456.50"],
  [figure("-100"), "−100"],
  [quantity("1234.666666666666666667"), "1,234.6667"],
  [quantity("-0.000000123456789"), "−0.0000001235"],
  [quantity("0.000000000000000001"), "0.000000000000000001"],
  [quantity("9007199254740993"), "9,007,199,254,740,993"],
  [fine("0.333333333333333333"), "0.333333"],
  [inWords(new Error("from must be before to"), INPUTS), "First day must be before Last day"],
  [inWords(new Error("Nothing to void from here"), INPUTS), "Nothing to void from here"],
  [inWords({ problem: { problems: [{ path: "to", message: "is required" }] } }, INPUTS), "Last day is required"],
  [money("1.005", "USD"), "1.01 USD"],
  [money("-1234.5", "JPY"), "−1,235 JPY"],
  [money("2", "KWD"), "2.000 KWD"],
  [signed("0.01"), "+0.01"],
  [signed("0.00"), "0.00"],
  [period("2025-03-01T00:00:00Z", "2025-04-01T00:00:00Z").replace(/\s/g, ""), "1–31Mar2025"],
  [period("2025-02-28T23:00:00Z", "2025-03-31T22:00:00Z"), "28 Feb 2025, 23:00:00 – 31 Mar 2025, 22:00:00 UTC"],
  [spanOfDays("2025-03-01", "2025-03-31").to, "2025-04-01T00:00:00.000Z"],
])("writes %s", (written, expected) => expect(written).toBe(expected));

it.each([
  ["UTC", "2026-03-31T12:00:00Z", "2025-04-01"],
  ["UTC", "2026-12-01T00:00:00Z", "2026-01-01"],
  ["America/Los_Angeles", "2026-01-01T03:00:00Z", "2025-01-01"],
  ["Pacific/Auckland", "2025-12-31T12:00:00Z", "2025-02-01"],
])("starts the last 12 months in %s at %s on %s", (timezone, time, first) => {
  expect(monthStart(timezone, Date.parse(time), -11)).toBe(first);
});

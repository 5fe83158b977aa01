import { expect, test } from "vitest";
import { respellDate } from "../../infra/files/date-spelling.js";
import { eventsOf, FILL, rowsOf, save } from "./saved-file.js";

async function column(delimiter, name, cells, beside = "x", options = {}) {
  const rows = [["id", name, "other"], ...cells.map((cell) => ["a", `"${cell}"`, `"${beside}"`])];
  const read = await rowsOf(save(rows.map((row) => row.join(delimiter)).join("\n")), { ...FILL, ...options });
  return read.map(({ value }) => value[name] ?? value.properties[name]);
}

test.each([
  [";", "quantity", "1,5 1.234 1.234.567 -0,125 1,5E-03", "x", "1.5 1234 1234567 -0.125 1.5E-03"],
  [";", "quantity", "1,234", "x", "1.234"],
  [";", "quantity", "1.234", "0,5", "1234"],
  [";", "quantity", "1.234 0.5", "x", "1.234 0.5"],
  [";", "quantity", "1'234.5 \u22122", "x", "1234.5 -2"],
  [";", "quantity", "1,5 1,2,3 12.34,5", "x", "1.5 1,2,3 12.34,5"],
  [",", "quantity", "1,5 1,234", "x", "1.5 1.234"],
  [",", "quantity", "1.234 5", "1,2", "1.234 5"],
  [",", "quantity", "1,234 12,34,567.5", "x", "1234 1234567.5"],
  ["\t", "quantity", "1,5 2", "x", "1.5 2"],
  [";", "gb", "1,5 NULL n/a", "x", "1.5 NULL n/a"],
  [";", "gb", "1,5 1.234 oops oops", "x", "1.5 1234 oops oops"],
  [";", "tags", "1,2 3,4 a 007", "0,5", "1,2 3,4 a 007"],
  [",", "tags", "1,2 3,4", "0.5", "1,2 3,4"],
  [";", "address", "192.168.100.200", "0,5", "192.168.100.200"],
  [";", "customer", "1,2 1.234", "0,5", "1,2 1.234"],
])("with %j between cells, the %s %j beside %j is %j", async (delimiter, name, cells, beside, expected) => {
  expect(await column(delimiter, name, cells.split(" "), beside)).toEqual(expected.split(" "));
});

test.each([
  [";", "1.234", "x"],
  [";", "1,234", "1.2"],
  [";", "1,234 2.5", "x"],
  [",", "1,234", "x"],
  [",", "1.234 2,5", "x"],
  ["\t", "1,234", "x"],
  ["\t", "1.200 374", "x"],
  [";", "1.5 1,5 1.234", "x"],
])("with %j between cells, %j beside %j is ambiguous", async (delimiter, cells, beside) => {
  await expect(column(delimiter, "gb", cells.split(" "), beside)).rejects.toMatchObject({ code: "ambiguousNumber" });
});

test("the catalog says which columns are numbers and which do not matter", async () => {
  expect(await column(",", "gb", ["1,5", "a", "b"], "x", { numbers: ["gb"] })).toEqual(["1.5", "a", "b"]);
  expect(await column(";", "build", ["1.234"], "x", { properties: ["gb"] })).toEqual(["1.234"]);
});

test.each([
  ["2026. 01. 31. 9:05", "2026-01-31T09:05:00Z"],
  ["31-Jan-26", "2026-01-31"],
  ["Sept 3rd, 2026 at 12:30 p.m.", "2026-09-03T12:30:00Z"],
  ["31/Jan/2026:14:05:00 -0500", "2026-01-31T14:05:00-05:00"],
  ["2026-01-31 14:05:00,123", "2026-01-31T14:05:00.123Z"],
  ["20260131T140500Z", "2026-01-31T14:05:00Z"],
  ["3/3/2026", "2026-03-03"],
])("%s is %s", (text, expected) => {
  expect(respellDate(text, undefined)).toBe(expected);
});

test.each(["30.02.2026", "31 Foo 2026", "1/31/2026 14:05 PM", "31/01/2026 14:05 EST", "26-01-31", "1769868300"])(
  "%s is not guessed at",
  (text) => {
    expect(respellDate(text, "dayFirst")).toBe(text);
  },
);

test("another column's dates settle the order", async () => {
  const [event] = await eventsOf("time,until\n1/2/2026,1/31/2026", FILL);
  expect(event.time).toBe("2026-01-02T00:00:00Z");
});

test.each(["46027", "46027.5868", "46027,5868"])("the time %s is called a spreadsheet's day number", async (time) => {
  await expect(eventsOf(`id;time\na;${time}`, FILL)).rejects.toThrow(/Line 2: .* spreadsheet's day number/);
});

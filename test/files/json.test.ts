import { expect, test } from "vitest";
import { eventsOf, FILL, outcomesOf, rowsOf, save } from "./saved-file.js";

const EVENTS = [
  { id: "a", ...FILL, time: "2026-01-31T00:00:00Z", source: "s", quantity: "1.5", properties: { note: '"]},\\' } },
  { id: "b", ...FILL, time: "2026-02-01T00:00:00Z", source: "", properties: { n: [{}] }, leases: { calls: "l1" } },
];
const LINES = EVENTS.map((event) => JSON.stringify(event)).join("\n");

test.each([
  ["lines", LINES, "jsonl"],
  ["lines under another name", `\ufeff${LINES.replace("\n", "\r\n\r\n")}\r\n`, "json"],
  ["an array", JSON.stringify(EVENTS), "json"],
  ["an indented array under another name", JSON.stringify(EVENTS, null, 2), "jsonl"],
  ["indented objects", EVENTS.map((event) => JSON.stringify(event, null, 2)).join("\n"), "json"],
  ["UTF-16", Buffer.from(`\ufeff${JSON.stringify(EVENTS)}`, "utf16le"), "json"],
])("%s are read", async (_name, content, extension) => {
  expect(await eventsOf(content, {}, extension)).toEqual(EVENTS);
});

test("an array is read across the pieces of a long file", async () => {
  const events = Array.from({ length: 5000 }, (_, row) => ({ ...EVENTS[0], id: `é${row}` }));
  expect(await eventsOf(JSON.stringify(events), {}, "json")).toEqual(events);
});

test("numbers keep every digit", async () => {
  const [event] = await eventsOf('[{"quantity":12345678901234567890.123,"bytes":9007199254740993}]', FILL, "json");
  expect([event.quantity, event.properties]).toEqual(["12345678901234567890.123", { bytes: "9007199254740993" }]);
});

test("flat keys take the catalog's case, and --map follows paths", async () => {
  const map = new Map(Object.entries({ customer: "Org.id", quantity: "n" }));
  const content = '{"TYPE":"call","INPUT":5,"org":{"id":"acme"},"properties":{"n":2}}';
  const [event] = await eventsOf(content, { map, properties: ["input"] }, "json");
  expect(event).toMatchObject({ ...FILL, quantity: "2", properties: { input: 5 } });
});

test("one id anywhere in the file means that none is derived", async () => {
  const outcomes = await outcomesOf(`${'{"quantity":1}\n'.repeat(9000)}{"id":"a"}`, "jsonl");
  expect([outcomes[0], outcomes.at(-1)]).toEqual(["1 undefined", "9001 a"]);
});

test("the order of day and month is settled from the whole file", async () => {
  const content = `${'{"id":"a","time":"01/02/2026"}\n'.repeat(5000)}`;
  const [event] = await eventsOf(`${content}{"id":"b","time":"01/13/2026"}`, FILL, "jsonl");
  expect(event.time).toBe("2026-01-02T00:00:00Z");
  await expect(eventsOf(content, FILL, "jsonl")).rejects.toMatchObject({ code: "ambiguousDate" });
});

test.each([
  ["a broken line", '{"id":"a\n\n7\n{"id":"b"}', "jsonl", ["1 malformed", "3 malformed", "4 b"]],
  ["a broken element", '[\r\n{"id":NaN},\r\n"x",\r\n{"id":"b"}]', "json", ["2 malformed", "3 malformed", "4 b"]],
  ["two keys for a field", '{"id":"a","ID":"x"}\n{"id":"b"}', "jsonl", ["1 invalidField", "2 b"]],
  ["a large line", `{"id":"a","n":"${"x".repeat(66_000)}"}\n{"id":"b"}`, "jsonl", ["1 tooLarge", "2 b"]],
  ["a huge element", `[{"id":"a","n":"${"x".repeat(3e6)}"},\n{"id":"b"}]`, "json", ["1 tooLarge", "2 b"]],
  ["deep nesting", `{"n":${"[".repeat(20_000)}${"]".repeat(20_000)}}\n{"id":"b"}`, "jsonl", ["1 tooDeep", "2 b"]],
])("%s harms no other row", async (_name, content, extension, outcomes) => {
  expect(await outcomesOf(content, extension)).toEqual(outcomes);
});

test.each([
  ["malformedFile", '[{"id":"a"},\n{"id":"b"', FILL, "starts on line 2"],
  ["malformedFile", '[{"id":"a"},', FILL, "closing ]"],
  ["missingColumn", '{"events":[]}', {}, "--customer"],
  ["duplicateColumn", '[{"time":1,"timestamp":2}]', FILL, "--map time"],
  ["unknownColumn", '[{"id":"a"}]', { ...FILL, map: new Map([["time", "at"]]) }, "--map time=at"],
])("%s is thrown for %s", async (code, content, options, hint) => {
  const message = expect.stringContaining(hint);
  await expect(rowsOf(save(content, "json"), options)).rejects.toMatchObject({ code, message });
});

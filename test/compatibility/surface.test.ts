import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { breakingChanges } from "./breaking-changes.js";
import { readSurface, SURFACE_FILE } from "./read-surface.js";
import { avroSurface, jsonSchemaSurface, openApiSurface } from "./schema-surface.js";

it("the exports, commands, routes and schemas keep every recorded promise", async () => {
  const recorded = readFileSync(SURFACE_FILE, "utf8").trimEnd().split("\n");
  expect(breakingChanges(recorded, await readSurface())).toEqual([]);
});

const object = (types: Record<string, string | string[]>, required: string[]) => ({
  properties: Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])),
  required,
});
const request = (...args: Parameters<typeof object>) => jsonSchemaSurface("x", object(...args), "in");
const answer = (...args: Parameters<typeof object>) => jsonSchemaSurface("x", object(...args), "out");
const record = (...fields: object[]) => avroSurface({ namespace: "n", name: "R", fields });
const routes = (...scopes: string[]) =>
  openApiSurface({
    paths: Object.fromEntries(
      scopes.map((scope, index) => [`/${index}`, { get: { security: [{ apiKey: [scope] }], responses: {} } }]),
    ),
  });
const a = { a: "string" };
const ab = { a: "string", b: "string" };
const nullable = { a: ["string", "null"] };
const field = { name: "a", type: "int" };

it.each([
  ["an optional field in a request", request(a, []), request(ab, []), false],
  ["a required field in a request", request(a, []), request(ab, ["b"]), true],
  ["a request that takes more", request(a, ["a"]), request(nullable, []), false],
  ["a request that takes less", request(nullable, []), request(a, []), true],
  ["a field in an answer", answer(a, ["a"]), answer(ab, ["a", "b"]), false],
  ["an answer that loses a field", answer(ab, []), answer(a, []), true],
  ["an answer that may leave a field out", answer(a, ["a"]), answer(a, []), true],
  ["an answer that may be null", answer(a, []), answer(nullable, []), true],
  ["a route", routes("read"), routes("read", "admin"), false],
  ["a route that is gone", routes("read", "read"), routes("read"), true],
  ["another scope", routes("read"), routes("admin"), true],
  ["an Avro field with a default", record(field), record(field, { name: "b", type: "int", default: 0 }), false],
  ["an Avro field without one", record(field), record(field, { name: "b", type: "int" }), true],
  ["an Avro field of another type", record(field), record({ name: "a", type: "string" }), true],
])("tells a break from an addition: %s", (_name, before, after, breaks) => {
  expect(breakingChanges([...before], [...after]).length > 0).toBe(breaks);
});

import { expect, it } from "vitest";
import { describeOnStack } from "../support/stack.js";
import { suiteApi } from "./api-fixtures.js";

/** Events keep what they carry, and peers' clients send what they like. A check lists faults, and a file has no fields. */
const OPEN_BODIES = /^post \/(events$|catalog\/check$|shadow-bills$|api\/v1\/|v[12]\/|webhooks\/stripe$)/;

interface Operation {
  requestBody?: { content: Record<string, { schema: object }> };
}

/** The paths of the objects in a schema that have named fields and would take others too. */
function openObjects(schema: unknown, path: string): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { type, properties, additionalProperties } = schema as Record<string, unknown>;
  const own = type === "object" && properties && additionalProperties !== false ? [path] : [];
  return [...own, ...Object.entries(schema).flatMap(([key, inner]) => openObjects(inner, `${path}.${key}`))];
}

describeOnStack("every route in the OpenAPI document", () => {
  const api = suiteApi({ roles: [] });
  async function operations() {
    const paths: Record<string, Record<string, Operation>> = (await api.get("/openapi.json")).body.paths;
    const all = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        name: `${method} ${path}`,
        operation,
        call: (query: string, body?: object) =>
          api.call(method.toUpperCase(), path.replace(/\{\w+\}/g, "1") + query, body),
      })),
    );
    expect(all.length).toBeGreaterThan(50);
    return all;
  }
  const UNKNOWN = expect.objectContaining({ path: "nonsense", message: "unknown key" });

  it("refuses an unknown query parameter", async () => {
    for (const { name, call } of await operations()) {
      expect
        .soft((await call("?nonsense=1")).body, name)
        .toMatchObject({ status: 400, problems: expect.arrayContaining([UNKNOWN]) });
    }
  });

  it("refuses an unknown field of its body, at any depth", async () => {
    for (const { name, call, operation } of await operations()) {
      if (name.startsWith("get") || OPEN_BODIES.test(name)) continue;
      expect
        .soft((await call("", { nonsense: 1 })).body, name)
        .toMatchObject({ status: 400, problems: expect.arrayContaining([UNKNOWN]) });
      // A void may name its events by the whole event.
      const open = openObjects(operation.requestBody, name).filter(
        (path) => !/^post \/events\/void.*\.events\.items$/.test(path),
      );
      expect.soft(open).toEqual([]);
    }
  });
});

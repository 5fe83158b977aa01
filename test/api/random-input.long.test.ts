import fc from "fast-check";
import { expect, it } from "vitest";
import { describeOnStack } from "../support/stack.js";
import { CATALOG, call, listAll, suiteApi } from "./api-fixtures.js";

const SEED = 20_260_110;

const awkward = fc.constantFrom<unknown>(
  ...["", "\0", "\ud800", "__proto__", "constructor", "'; --", "x".repeat(300), "1e400", "NaN", "-0", "pro"],
  ...["2026-02-30", "2026-01-10", "9999-12-31", "0", 2 ** 31, 2 ** 63, 1e308, -1, 0.5, null, true, [], {}],
);
const value = fc.oneof({ arbitrary: awkward, weight: 3 }, fc.jsonValue({ maxDepth: 3 }), fc.string({ unit: "binary" }));
const bytes = fc.uint8Array({ maxLength: 60 }).map((array) => Buffer.from(array));

/** The valid object with a few of these fields replaced, which gets further than noise does. */
function damaged(valid: object, fields: string[]) {
  const changes =
    fields.length === 0 ? fc.constant({}) : fc.dictionary(fc.constantFrom(...fields), value, { maxKeys: 2 });
  return changes.map((change) => ({ ...valid, ...change }));
}

const EVENT_FIELDS = ["id", "customer", "type", "time", "source", "quantity", "properties", "leases", "specversion"];
const event = fc.oneof(
  {
    arbitrary: fc.tuple(fc.nat(300), value).chain(([n, v]) => damaged(call("acme", `e${n}`, v), EVENT_FIELDS)),
    weight: 4,
  },
  value,
);

const VALID_BODIES = {
  "/catalog": CATALOG,
  "/customers/{id}/subscriptions": { plan: "pro" },
  "/customers/{id}/grants": { id: "g", amount: "1" },
  "/api/v1/events": { specversion: "1.0", id: "1", source: "s", type: "call", subject: "acme" },
};

interface Operation {
  parameters?: { name: string; in: string }[];
  requestBody?: { content: Record<string, { schema: { properties?: object } }> };
}

const inUrl = (item: unknown) =>
  encodeURIComponent((typeof item === "string" ? item : JSON.stringify(item)).toWellFormed());

describeOnStack("random input", () => {
  const api = suiteApi();

  it("leaves every record accounted for, from HTTP and from the topic", async () => {
    let sent = 0;
    for (const batch of fc.sample(fc.array(event, { minLength: 1, maxLength: 30 }), { seed: SEED, numRuns: 60 })) {
      const { status, body } = await api.post("/events", batch);
      expect([status, body.accepted + body.errors.length]).toEqual([body.accepted > 0 ? 202 : 400, batch.length]);
      sent += batch.length;
    }
    const framed = bytes.map((tail) => Buffer.concat([Buffer.of(0), tail]));
    const record = fc.oneof(
      event.map((each) => JSON.stringify(each)),
      bytes,
      framed,
      fc.constant(null),
    );
    const records = fc.sample(record, { seed: SEED, numRuns: 1500 });
    await api.send([...records, ...records.slice(0, 500)]);

    const stored = await listAll(api, "/events");
    expect(new Set(stored.map(({ partition, offset }) => `${partition}:${offset}`)).size).toBe(sent + 2000);
    expect(new Set(stored.map(({ status }) => status))).toEqual(new Set(["rated", "unrated", "duplicate", "rejected"]));
    expect(stored.filter(({ status, reason, message }) => status !== "rated" && !(reason && message))).toEqual([]);
  });

  it("gets no 5xx from any route, and a problem with every refusal", async () => {
    const { paths } = (await api.get("/openapi.json")).body;
    const subscription = (await api.post("/customers/known/subscriptions", { plan: "pro" })).body.id;
    const faults = [];
    for (const [template, operations] of Object.entries<Record<string, Operation>>(paths)) {
      for (const [method, { parameters = [], requestBody }] of Object.entries(operations)) {
        const names = parameters.filter((each) => each.in === "query").map(({ name }) => name);
        const fields = Object.keys(Object.values(requestBody?.content ?? {})[0]?.schema.properties ?? {});
        const cursor = fc
          .array(awkward, { maxLength: 3 })
          .map((key) => Buffer.from(JSON.stringify(key)).toString("base64url"));
        const request = fc.record({
          id: fc.oneof(fc.constant(template.startsWith("/subscriptions") ? subscription : "known"), value),
          query: fc.oneof(damaged({}, names), damaged({}, names), fc.record({ cursor })),
          body: fc.oneof({ arbitrary: damaged(VALID_BODIES[template] ?? {}, fields), weight: 4 }, value, bytes),
        });
        for (const { id, query, body } of fc.sample(request, {
          seed: SEED,
          numRuns: 25,
        })) {
          const search = Object.entries(query).map(([name, each]) => `${name}=${inUrl(each)}`);
          const path = `${template.replace(/\{\w+\}/g, () => inUrl(id))}?${search.join("&")}`;
          const answer = await api.call(method.toUpperCase(), path, method === "get" ? undefined : body);
          const fine = answer.status < 400 || (answer.status < 500 && typeof answer.body.code === "string");
          if (!fine) faults.push({ method, path, body, status: answer.status });
        }
      }
    }
    expect(faults).toEqual([]);
    await api.caughtUp();
  });
});

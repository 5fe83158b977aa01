import { readFileSync } from "node:fs";
import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { expect, it } from "vitest";
import { createFactCodec } from "../../infra/codecs/fact-codec.js";
import { FACT_FIELDS, FACT_SCHEMA } from "../../infra/codecs/fact-schema.js";
import { openRegistry } from "../../infra/codecs/registry.js";
import { USAGE_SCHEMA } from "../../infra/codecs/usage-schema.js";
import { describeOnStack, stack, uniqueEnv } from "../support/stack.js";

function sampleFact(withNulls) {
  const sampleOf = (name, type, index) => {
    if (withNulls && type.endsWith("?")) return null;
    if (type === "group") return { model: "é", region: null };
    return { str: name, int: -index, lon: 2 ** 40 + index, boo: withNulls }[type.slice(0, 3)];
  };
  return Object.fromEntries(Object.entries(FACT_FIELDS).map(([name, type], i) => [name, sampleOf(name, type, i)]));
}

const FACTS = [sampleFact(false), sampleFact(true)];
const json = (value) => Buffer.from(JSON.stringify(value));

it.each([
  ["usage-event", USAGE_SCHEMA],
  ["fact", FACT_SCHEMA],
])("schemas/%s.avsc is the schema in use", (name, schema) => {
  expect(JSON.parse(readFileSync(new URL(`../../schemas/${name}.avsc`, import.meta.url), "utf8"))).toEqual(schema);
});

it("leaves facts as JSON without a registry", async () => {
  const codec = createFactCodec(undefined, "facts");
  expect(await codec.encode(FACTS.map(json))).toEqual(FACTS.map(json));
  expect(await codec.decode(FACTS.map(json))).toEqual(FACTS);
});

it("tells what is not a fact", async () => {
  const wrong = [{}, [], null, { ...FACTS[0], sequence: "1" }, { ...FACTS[0], totalCost: 1 }].map(json);
  const values = [null, Buffer.from("{"), ...wrong];
  expect(await createFactCodec(undefined, "facts").decode(values)).toEqual(values.map(() => undefined));
});

describeOnStack("facts in Avro", () => {
  it("are read back beside JSON ones, and by Confluent's client", async () => {
    const topic = uniqueEnv();
    const codec = createFactCodec(openRegistry(stack.schemaRegistryUrl), topic);
    const values = await codec.encode(FACTS.map(json));
    expect(await codec.decode([...values, json(FACTS[0])])).toEqual([...FACTS, FACTS[0]]);
    const theirs = new SchemaRegistry({ host: stack.schemaRegistryUrl });
    expect(JSON.parse(JSON.stringify(await theirs.decode(values[0])))).toEqual(FACTS[0]);
  });
});

import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Fact } from "../../domain/facts/index.js";
import { createFactCodec } from "../../infra/codecs/fact-codec.js";
import { FACT_FIELDS } from "../../infra/codecs/fact-schema.js";
import { type Meterline, stackEnv, startMeterline } from "../support/meterline.js";
import { describeOnStack, stack } from "../support/stack.js";

const catalog = `
currency: USD
meters:
  calls: { event: call, aggregation: sum }
  users: { event: visit, aggregation: countUnique, unique: user, window: day, rollup: max }
plans:
  basic:
    charges:
      calls: { allowance: 10, groupBy: [region], price: { model: unit, unitAmount: "0.25" } }
      users: { price: { model: unit, unitAmount: 2 } }
defaultPlan: basic
`;
const time = "2026-01-15T10:00:00.000001Z";
const call = (customer: string, id: string, quantity: unknown, more = {}) => ({
  customer,
  id,
  type: "call",
  time,
  quantity,
  ...more,
});

function spine(env: () => Record<string, string>) {
  let meterline: Meterline;
  beforeAll(async () => {
    meterline = await startMeterline({ env: env(), catalog });
  });
  afterAll(() => meterline.stop());
  const query = <Row>(text: string, ...params: unknown[]) => meterline.runtime.db.query<Row>(text, params);
  const totalOf = async (customer: string) => (await meterline.invoices(customer)).map(({ total }) => total);

  async function published(customer: string) {
    const { log, registry, environment } = meterline.runtime;
    const facts: (Fact | undefined)[] = [];
    for (const { partition, end } of (await log.describe(environment.factsTopic)).partitions) {
      for (let offset = 0; offset < end; ) {
        const batch = await log.read(environment.factsTopic, partition, offset, 1000);
        facts.push(
          ...(await createFactCodec(registry, environment.factsTopic).decode(batch.records.map(({ value }) => value))),
        );
        offset = batch.nextOffset;
      }
    }
    return facts.filter((fact) => fact?.externalCustomerId === customer) as Fact[];
  }

  it("stores each bad record with its reason, and rates its neighbours", async () => {
    const unknownSchema = Buffer.from([0, 0x7f, 0xff, 0xff, 0xff, 2, 4]);
    const bad = [
      "{not json",
      "",
      null,
      unknownSchema,
      Buffer.from([0xff, 0xfe]),
      call("mixed", "n", 1, { properties: { a: "\0" } }),
    ];
    await meterline.send(
      [
        call("mixed", "a", 12),
        ...bad,
        call("mixed", "b", null),
        call("mixed", "b", 2),
        call("mixed", "a", "12.0"),
        call("mixed", "a", 13),
        { ...call("mixed", "c", 1), type: "other" },
      ],
      0,
    );
    const rows = await query<{ status: string; reason: string; payload: Buffer }>(
      `select status, reason, payload from usage_events where partition = 0 order by "offset"`,
    );
    expect(rows.map(({ status, reason }) => reason ?? status)).toEqual([
      "rated",
      "malformed",
      "empty",
      "empty",
      "unknownSchema",
      "malformed",
      "nul",
      "missingNumber",
      "rated",
      "duplicate",
      "conflict",
      "noMeter",
    ]);
    expect(rows[4]?.payload).toEqual(unknownSchema);
    expect(await meterline.invoices("mixed")).toMatchObject([{ total: "1.00", unratedEvents: 1, status: "draft" }]);
  });

  it("stores every field of a fact as it was published, whatever text it holds", async () => {
    const customer = `O'Neil "\\\t{,}\n; drop table facts é😀`;
    const more = { source: "NULL", properties: { region: `e"u\\` } };
    await meterline.send([
      call(customer, `id "1"\\`, "9.5", more),
      call(customer, "0a1b2c3d-4e5f-6789-abcd-ef0123456789", "12345678901234567890.000000000000000001", more),
      call(customer, "0A1B2C3D-4E5F-6789-ABCD-EF0123456789", "-0.00001", more),
    ]);
    const facts = await published(customer);
    expect(facts.map(({ quotaOutcome }) => quotaOutcome)).toEqual(["fullyCovered", "partialOverflow", "softOverage"]);
    const names = Object.keys(FACT_FIELDS);
    const columns = names.map(
      (name) => `"${name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}" as "${name}"`,
    );
    const stored = await query(
      `select ${columns} from processed_usage_facts where external_customer_id = $1 order by sequence`,
      customer,
    );
    const us = (instant: string) => Date.parse(instant) * 1000;
    expect(stored).toEqual(
      facts.map((fact) => ({
        ...fact,
        eventTime: us(time) + 1,
        periodStart: us(fact.periodStart),
        periodEnd: us(fact.periodEnd),
        billedPeriodStart: us(fact.billedPeriodStart),
      })),
    );
  });

  it("keeps one account right when its events, and their repeats, come on two lanes", async () => {
    const events = Array.from({ length: 600 }, (_, index) => call("split", `e${index}`, 1));
    const visits = Array.from({ length: 40 }, (_, index) => ({
      ...call("split", `v${index}`, null),
      type: "visit",
      properties: { user: index % 7 },
    }));
    for (const part of [events.slice(0, 300), visits.slice(0, 20), events.slice(250), visits.slice(20)]) {
      await Promise.all([meterline.append(part, 0), meterline.append(part.toReversed(), 1)]);
    }
    await meterline.caughtUp();
    expect(await totalOf("split")).toEqual(["161.50"]);
    const facts = await published("split");
    expect(new Set(facts.map(({ factId }) => factId)).size).toBe(640);
  });

  it("finds a repeat that this rater never saw among many new events", async () => {
    const fresh = (from: number) => Array.from({ length: 300 }, (_, index) => call("guess", `e${from + index}`, 1));
    await meterline.send(fresh(0), 0);
    await query(
      `insert into dedup_keys select encode(substr(sha256($1::bytea), 1, 16), 'hex')::uuid, 0, 0`,
      Buffer.from(["guess", "", "call", "e450"].join("\0")),
    );
    await meterline.send(fresh(300), 0);
    expect(await totalOf("guess")).toEqual(["147.25"]);
  });

  it("numbers each lane's facts from 1 with no gaps", async () => {
    const lanes = await query<{ count: number; last: number }>(
      "select count(distinct sequence) as count, max(sequence) as last from processed_usage_facts group by lane",
    );
    expect(lanes.length).toBeGreaterThan(0);
    for (const { count, last } of lanes) expect(count).toBe(last);
  });

  it("keeps a period on its catalog version, and refuses to change a rated plan's period", async () => {
    await meterline.send([call("pinned", "a", 11)]);
    const applied = await meterline.apply(catalog.replace('"0.25"', '"100"'));
    expect(applied).toMatchObject({ version: 2, changed: true, effectiveAt: expect.any(String) });
    expect(applied.keptPeriods.first).toContainEqual({
      customer: "pinned",
      periodStart: "2026-01-01T00:00:00Z",
      catalogVersion: 1,
    });
    await meterline.send([call("pinned", "b", 1)]);
    expect(await totalOf("pinned")).toEqual(["0.50"]);
    await expect(meterline.apply(catalog.replace("basic:\n", "basic:\n    period: week\n"))).rejects.toThrow(
      /plans\.basic: bills by the month/,
    );
  });

  it("refuses to change a raw event or a fact", async () => {
    await expect(query("delete from event_blocks")).rejects.toThrow(/never changed/);
    await expect(query("update fact_blocks set total_cost = 0")).rejects.toThrow(/never changed/);
  });
}

describe("embedded", () => spine(() => ({ METERLINE_PARTITIONS: "2" })));
describeOnStack("on Kafka and Postgres, with Avro facts", () =>
  spine(() => stackEnv({ SCHEMA_REGISTRY_URL: stack.schemaRegistryUrl })),
);

import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { createFactCodec } from "../../infra/codecs/fact-codec.js";
import { consumeFacts, type Fact, type FactConsumerOptions, type FactCursor } from "../../sdk/facts/index.js";
import { startRoles } from "../../services/serve/index.js";
import { CATALOG, call } from "../reconciliation/reconciliation-fixtures.js";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { ADMIN_KEY, stackEnv } from "../support/meterline.js";
import { describeOnStack, stack } from "../support/stack.js";

const WAIT = { timeout: 20_000 };

function memoryStore() {
  const saved = new Map<number, FactCursor>();
  const store = {
    facts: [] as Fact[],
    cursors: () => [...saved.values()],
    commit(facts: readonly Fact[], cursor: FactCursor) {
      store.facts.push(...facts);
      saved.set(cursor.lane, cursor);
    },
  };
  return { store, saved, ids: () => store.facts.map(({ factId }) => factId) };
}

describeOnStack("meterline/facts", () => {
  let meterline: MeterlineApi;
  const kafka = { brokers: stack.kafkaBrokers };
  const consume = (options: Pick<FactConsumerOptions, "store"> & Partial<FactConsumerOptions>) =>
    consumeFacts({ url: meterline.url, apiKey: ADMIN_KEY, pollMs: 100, ...options });
  const page = async (query: string) => (await meterline.get(`/facts?${query}`)).body;
  let next = 0;
  /** Each gives one fact on lane 0. */
  const upload = (count: number) =>
    meterline.append(
      Array.from({ length: count }, () => call(`u${next++}`, 1.5, { type: "upload" })),
      0,
    );
  const issued = (sequence: number) =>
    vi.waitFor(
      async () => expect((await meterline.get("/facts/checkpoint")).body.lanes[0].sequence).toBe(sequence),
      WAIT,
    );
  const idsUpTo = (last: number) => Array.from({ length: last }, (_, index) => `1-0-${index + 1}`);

  beforeAll(async () => {
    const env = stackEnv({ SCHEMA_REGISTRY_URL: stack.schemaRegistryUrl });
    meterline = await startMeterlineApi({ env, catalog: CATALOG, roles: ["rater"] });
    const sinks = await startRoles(meterline.runtime, ["event-sink", "fact-sink"]);
    await upload(6);
    await meterline.caughtUp();
    await sinks.stop();
    await upload(4);
    await issued(10);
  });
  afterAll(() => meterline.stop());

  it("serves the stored facts and the outbox as they were published", async () => {
    const { log, environment, registry } = meterline.runtime;
    const records = async () => (await log.read(environment.factsTopic, 0, 0, 100)).records.map(({ value }) => value);
    await expect.poll(records, WAIT).toHaveLength(10);
    const published = await createFactCodec(registry, environment.factsTopic).decode(await records());
    expect(await page("lane=0")).toEqual({ data: published, next: null, epoch: 1 });
    expect(await page("lane=0&after=4&limit=4")).toEqual({ data: published.slice(4, 8), next: "8", epoch: 1 });
    expect(await page("lane=0&after=4&cursor=8")).toMatchObject({ data: published.slice(8), next: null });
    expect([(await page("lane=0&after=99")).data, (await page("lane=7")).code]).toEqual([[], "notFound"]);
  });

  it("reads Avro and JSON from Kafka, drops repeats and fills gaps, through commits that fail", async () => {
    const { log, environment } = meterline.runtime;
    const { store, saved, ids } = memoryStore();
    const errors: unknown[] = [];
    // The store starts with nothing, and Kafka goes on from a stray record, a late fact and two repeats.
    const facts: Fact[] = (await page("lane=0")).data;
    const strays = [
      "junk",
      ...[facts[7], facts[2], { ...facts[9], environmentId: "other", sequence: 11 }].map((fact) =>
        JSON.stringify(fact),
      ),
    ];
    await log.append(
      environment.factsTopic,
      strays.map((value) => ({ key: null, value })),
      0,
    );
    saved.set(0, {
      environmentId: facts[0]?.environmentId as string,
      lane: 0,
      epoch: 1,
      sequence: 0,
      resume: { partition: 0, offset: 10 },
    });
    const commit: typeof store.commit = (batch, cursor) => {
      if (errors.length === 0) throw new Error("before the commit");
      store.commit(batch, cursor);
      if (errors.length === 1) throw new Error("after the commit");
    };
    const { schemaRegistryUrl } = stack;
    // It never polls, so what it gets is from Kafka, or fills a gap that Kafka showed.
    const consumer = consume({
      store: { ...store, commit },
      kafka,
      schemaRegistryUrl,
      pollMs: 1e9,
      onError: (error) => errors.push(error),
    });
    await expect.poll(ids, WAIT).toEqual(idsUpTo(10));
    await upload(2);
    await expect.poll(ids, WAIT).toEqual(idsUpTo(12));
    await consumer.stop();
    expect(errors).toHaveLength(2);
    expect(saved.get(0)).toMatchObject({ sequence: 12, resume: { partition: 0, offset: 16 } });
  });

  it("fills a gap at the tail, and starts from a checkpoint or from now", async () => {
    const checkpoint = (await meterline.get("/facts/checkpoint")).body;
    const [tail, now] = [memoryStore(), memoryStore()];
    const live = consume({ store: now.store, from: "now" });
    await expect.poll(() => now.saved.size, WAIT).toBe(2);
    await upload(1);
    await expect.poll(now.ids, WAIT).toEqual(["1-0-13"]);
    // It joins the topic at its end, so no record shows it what it lacks.
    const late = consume({ store: tail.store, kafka, from: checkpoint, schemaRegistryUrl: stack.schemaRegistryUrl });
    await expect.poll(tail.ids, WAIT).toEqual(["1-0-13"]);
    await Promise.all([live.stop(), late.stop()]);
  });

  it("stops on a wrong key, and on the cursors of another database", async () => {
    const { store, saved } = memoryStore();
    await expect(consume({ store, apiKey: "wrong" }).done).rejects.toMatchObject({ code: "unauthorized" });
    saved.set(0, { environmentId: "other", lane: 0, epoch: 1, sequence: 1 });
    await expect(consume({ store }).done).rejects.toMatchObject({ code: "otherEnvironment" });
    expect(() => consume({ store, url: "localhost" })).toThrow(/url/);
  });

  it("tells the store of a restore, and never mixes two histories", async () => {
    const { db, log, environment } = meterline.runtime;
    const { store, saved, ids } = memoryStore();
    // The reader has, and the topic holds, two facts that the restored database never had.
    const facts: Fact[] = (await page("lane=0")).data;
    const lost = [14, 15].map((sequence) => ({ ...(facts[0] as Fact), sequence, factId: `1-0-${sequence}` }));
    await log.append(
      environment.factsTopic,
      lost.map((fact) => ({ key: null, value: JSON.stringify(fact) })),
      0,
    );
    store.commit([...facts, ...lost], {
      environmentId: lost[0]?.environmentId as string,
      lane: 0,
      epoch: 1,
      sequence: 15,
      resume: { partition: 0, offset: 0 },
    });
    await db.query(`with raised as (update environment set epoch = 2, halted = null)
                    insert into epochs (epoch, lane, after_sequence) select 2, lane, last_sequence from lanes`);
    await upload(3);
    await issued(16);

    await expect(consume({ store }).done).rejects.toMatchObject({ code: "restored" });
    function rewind(cursor: FactCursor) {
      store.facts = store.facts.filter(({ sequence }) => sequence <= cursor.sequence);
      saved.set(cursor.lane, cursor);
    }
    const consumer = consume({ store: { ...store, rewind }, kafka, schemaRegistryUrl: stack.schemaRegistryUrl });
    await expect.poll(ids, WAIT).toEqual([...idsUpTo(13), "2-0-14", "2-0-15", "2-0-16"]);
    await consumer.stop();
  });
});

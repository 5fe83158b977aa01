import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { kafkaJars, kafkaToolsJar } from "../../scripts/stack/downloads.js";
import { createProducer } from "../../sdk/producer/index.js";
import { runCli } from "../support/cli.js";
import { ADMIN_KEY, RATING, stackEnv } from "../support/meterline.js";
import { describeOnStack, describeWithPrograms, stack, uniqueEnv } from "../support/stack.js";
import { CATALOG, call, suiteApi } from "./api-fixtures.js";
import { peerClients } from "./peer-clients.js";

const COUNT = 10_000;

/** The values 0.25 to 99.25, a hundred times: 497,500 units, of which 10 are free and the rest cost 0.5. */
const BILL = { total: "248745.00", lines: [{ quantity: "497500", covered: "10", exactAmount: "248745" }] };

const eventsOf = (customer: string) =>
  Array.from({ length: COUNT }, (_, n) => call(customer, `e${n}`, `${n % 100}.25`));
type Events = ReturnType<typeof eventsOf>;

const chunks = <Item>(items: Item[], size: number) =>
  Array.from({ length: items.length / size }, (_, n) => items.slice(n * size, (n + 1) * size));

async function pipeTo(program: string, args: string[], lines: string[]) {
  const running = promisify(execFile)(program, args);
  running.child.stdin.end(`${lines.join("\n")}\n`);
  await running;
}

async function produce(destination, events: Events) {
  const producer = createProducer(destination);
  for (const event of events) producer.send(event as never);
  await producer.close();
}

describeOnStack("every way in", () => {
  const api = suiteApi({ roles: [...RATING, "ingest"] });
  const brokers = stack.kafkaBrokers.join();
  const usageTopic = () => api.runtime.environment.usageTopic;

  async function counts(customer: string) {
    await api.caughtUp();
    const rows = await api.runtime.db.query<{ status: string; count: number }>(
      "select status, count(*) from usage_events where customer = $1 group by 1",
      [customer],
    );
    return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
  }

  /** Each way has a customer of its own, whose events then come again by another way. */
  function bills(
    way: string,
    send: (events: Events) => Promise<unknown>,
    again = (events) => api.post("/events", events),
  ) {
    it(`${way} gives the same invoice, and a second way adds nothing`, async () => {
      const events = eventsOf(way);
      await send(events);
      expect(await counts(way)).toEqual({ rated: COUNT });
      const invoices = await api.invoices(way);
      expect(invoices).toMatchObject([BILL]);
      await again(events);
      expect(await counts(way)).toEqual({ rated: COUNT, duplicate: COUNT });
      expect(await api.invoices(way)).toEqual(invoices);
    });
  }

  bills(
    "HTTP",
    (events) => Promise.all(chunks(events, 100).map((batch) => api.post("/events", batch))),
    (events) => api.append(events) as never,
  );

  bills("the producer over HTTP", (events) => produce({ url: api.url, apiKey: ADMIN_KEY }, events));

  bills("the producer over Kafka", (events) =>
    produce({ kafka: { brokers: stack.kafkaBrokers }, environment: api.runtime.environment.key }, events),
  );

  bills("OpenMeter's client", (events) =>
    peerClients(api.url).openMeter.events.ingest(
      events.map(({ id, customer, type, time, properties }) => {
        return { id, source: "", subject: customer, type, time: new Date(time), data: properties };
      }),
    ),
  );

  bills("Lago's client", (events) => {
    const { lago } = peerClients(api.url);
    const shaped = events.map(({ id, customer, type, time, properties }) => {
      const timestamp = Date.parse(time) / 1000;
      return { transaction_id: id, external_subscription_id: customer, code: type, timestamp, properties };
    });
    return Promise.all(chunks(shaped, 100).map((batch) => lago.events.createBatchEvents({ events: batch })));
  });

  bills(
    "Stripe's client",
    async (events) => {
      const { meterEvents } = peerClients(api.url).stripe.billing;
      for (const some of chunks(events, 100)) {
        const sending = some.map(({ id, customer, type, time, properties }) => {
          const payload = { stripe_customer_id: customer, value: properties.value as string };
          return meterEvents.create({ identifier: id, event_name: type, timestamp: Date.parse(time) / 1000, payload });
        });
        await Promise.all(sending);
      }
    },
    (events) =>
      api.post(
        "/events",
        events.map((event) => ({ ...event, quantity: event.properties.value })),
      ),
  );

  bills("a file", async (events) => {
    const dir = await mkdtemp(join(tmpdir(), "meterline-ways-"));
    const rows = events.map(({ id, customer, type, time, properties }) => [id, customer, type, time, properties.value]);
    await writeFile(join(dir, "usage.csv"), ["id,customer,type,time,value", ...rows].join("\n"));
    const env = stackEnv({ METERLINE_ENV: api.runtime.environment.key });
    const result = await runCli(["send", join(dir, "usage.csv")], { env });
    await rm(dir, { recursive: true });
    expect(result).toMatchObject({ code: 0 });
  });

  bills("a source", async (events) => {
    const topic = `logs-${uniqueEnv()}`;
    await api.runtime.log.ensureTopic(topic, 3);
    const logs = events.map(({ id, customer, time, properties }) => ({
      request: id,
      org: customer,
      time,
      use: properties,
    }));
    await api.runtime.log.append(
      topic,
      logs.map((log) => ({ key: log.request, value: JSON.stringify(log) })),
    );
    const source = {
      topic,
      startAt: "2020-01-01",
      map: { id: "request", customer: "org", time: "time" },
      defaults: { type: "call" },
      properties: { value: "use.value" },
    };
    expect((await api.put("/catalog", { ...CATALOG, sources: { logs: source } })).status).toBe(200);
    await expect.poll(() => counts("a source")).toEqual({ rated: COUNT });
  });

  describeWithPrograms(["kcat"], "librdkafka", () => {
    bills("kcat with zstd and no keys", async (events) => {
      const args = ["-P", "-b", brokers, "-t", usageTopic(), "-z", "zstd", "-X", "sticky.partitioning.linger.ms=0"];
      await pipeTo(
        "kcat",
        args,
        events.map((event) => JSON.stringify(event)),
      );
      await api.caughtUp();
      const lanes = "select distinct partition from usage_events where customer = $1";
      expect(await api.runtime.db.query(lanes, [events[0].customer])).toHaveLength(2);
    });
  });

  describeWithPrograms(["java", "mvn"], "Java", () => {
    bills("the console producer", async (events) => {
      const classPath = [await kafkaJars(), await kafkaToolsJar()].map((dir) => join(dir, "*")).join(delimiter);
      const java = ["-XX:TieredStopAtLevel=1", "-cp", classPath, "org.apache.kafka.tools.ConsoleProducer"];
      const args = [...java, "--bootstrap-server", brokers, "--topic", usageTopic()];
      await pipeTo(
        "java",
        args,
        events.map((event) => JSON.stringify(event)),
      );
    });
  });
});

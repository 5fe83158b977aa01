import { pino } from "pino";
import { expect, it, onTestFinished } from "vitest";
import { startRoles } from "../../services/serve/index.js";
import { avroBytes, framed, serve } from "../codecs/codec-fixtures.js";
import { catalogAt, event, replayBooks } from "../replay/replay-fixtures.js";
import { eventually } from "../support/eventually.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack, uniqueEnv } from "../support/stack.js";

const FIELDS = ["id", "customer", "type", "time", "quantity"];
const SCHEMA = { type: "record", name: "E", fields: FIELDS.map((name) => ({ name, type: "string" })) };
const record = (id) => framed(7, avroBytes(SCHEMA, event(id, { quantity: "4" })));

/** The registry answers for the schema 7 with `rights.status`, and takes no schema of usage. */
async function setUp(roles, catalog = catalogAt(1)) {
  const rights = { status: 403, refusals: 0 };
  let facts = "";
  const registry = await serve((request, response, body) => {
    if (request.url.includes(".usage")) return response.writeHead(503).end();
    if (request.method === "POST") facts = JSON.parse(body).schema;
    if (!request.url.endsWith("/ids/7")) return response.end(JSON.stringify({ id: 1, schema: facts }));
    if (rights.status === 403) rights.refusals += 1;
    return response.writeHead(rights.status).end(JSON.stringify({ schema: JSON.stringify(SCHEMA) }));
  });
  const books = await replayBooks({ env: stackEnv({ SCHEMA_REGISTRY_URL: registry.url }), roles, catalog });
  const logged = [];
  async function start(role) {
    const logger = pino({ level: "warn" }, { write: (line) => logged.push(line) });
    const running = await startRoles({ ...books.runtime, logger }, [role]);
    onTestFinished(() => running.stop());
  }
  const hasLogged = (pattern) => eventually(() => expect(logged.join()).toMatch(pattern));
  async function unread(reason) {
    const { body } = await books.get("/metrics");
    return Number(new RegExp(`^meterline_unread_records{reason="${reason}".* (\\d+)$`, "m").exec(body)[1]);
  }
  return { books, rights, start, hasLogged, unread };
}

describeOnStack("a record whose schema the registry refuses", () => {
  it("holds up no other, is reported, and is billed by a replay", async () => {
    const { books, rights, start, hasLogged, unread } = await setUp(["rater", "fact-sink", "replay"]);
    await start("event-sink");
    await books.send([record("a"), event("b")], 0);
    expect([await books.billed(), await unread("unknownSchema")]).toEqual([1, 1]);
    await hasLogged(/not billed.*the id 7 \(403\)/);

    rights.status = 200;
    await books.replay();
    expect([await books.billed(), await unread("unknownSchema")]).toEqual([5, 0]);
  });

  it("is not stored as rejected if the rater has billed it", async () => {
    const { books, rights, start } = await setUp(["rater", "fact-sink"]);
    rights.status = 200;
    await books.append([record("a")], 0);
    await eventually(async () => expect(await books.one("select sum(rated_records) from lanes")).toBe(1));
    rights.status = 403;
    await start("event-sink");
    // Each try asks twice.
    await eventually(() => expect(rights.refusals).toBeGreaterThan(2));

    rights.status = 200;
    expect([await books.billed(), await books.verdicts()]).toEqual([4, ["rated"]]);
  });

  it("is reported by a source, which bills it once when it is renamed", async () => {
    const topic = `${uniqueEnv()}-logs`;
    const source = { topic, map: Object.fromEntries(FIELDS.map((name) => [name, name])) };
    const named = (name) => ({ ...catalogAt(1), sources: { [name]: source } });
    const { books, rights, start, hasLogged, unread } = await setUp(["rater", "event-sink", "fact-sink"], named("a"));
    await books.runtime.log.ensureTopic(topic, 1);
    const values = [record("a"), JSON.stringify(event("b"))];
    await books.runtime.log.append(
      topic,
      values.map((value) => ({ key: null, value })),
    );
    await start("ingest");
    await eventually(async () => expect([await books.billed(), await unread("unmappable")]).toEqual([1, 1]));
    await hasLogged(/not billed.*rename the source/);

    rights.status = 200;
    await books.apply(named("b"));
    await eventually(async () => expect(await books.billed()).toBe(5));
  });
});

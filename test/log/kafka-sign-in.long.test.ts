import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { isFatal, nextFatal } from "../../infra/fatal.js";
import { Cluster } from "../../infra/log/kafka/cluster.js";
import { forgetToken, tokenFor } from "../../infra/log/kafka/connection/oauth-token.js";
import { authenticate } from "../../infra/log/kafka/connection/sasl.js";
import { openKafkaLog } from "../../infra/log/kafka/kafka-log.js";
import { isRetriable } from "../../infra/log/kafka/protocol/error-codes.js";
import { sleep } from "../../infra/retry.js";
import { describeOnOwnServers } from "../support/stack.js";
import { logger, newTopic, numbered, range, startReader } from "./log-fixtures.js";
import {
  type ManagedKafka,
  SESSION_MS,
  startManagedKafka,
  startTokenEndpoint,
  unsignedToken,
} from "./managed-kafka.js";

/** What the client says to a broker that gives this answer. */
async function saidTo(answer, sasl) {
  const said = [];
  await authenticate(async (_api, { bytes }) => {
    if (!bytes) return { errorCode: 0, mechanisms: [] };
    said.push(bytes.toString());
    return { errorCode: 0, errorMessage: "", bytes: Buffer.alloc(0), sessionMs: 0, ...answer };
  }, sasl);
  return said;
}

test("Confluent Cloud's extensions follow the token", async () => {
  const oauthBearerProvider = async () => ({ value: "abc", extensions: { identityPoolId: "pool-1" } });
  const sasl = { mechanism: "oauthbearer", oauthBearerProvider, extensions: { logicalCluster: "lkc-1" } };
  expect(await saidTo({}, sasl)).toEqual([
    "n,,\x01auth=Bearer abc\x01logicalCluster=lkc-1\x01identityPoolId=pool-1\x01\x01",
  ]);
});

test("MSK's token is a signed request to connect, and its limit on connections is waited out", async () => {
  // With static credentials the AWS SDK asks nobody.
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  vi.stubEnv("AWS_ACCESS_KEY_ID", "TESTKEY");
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", "test-secret");
  const sasl = { mechanism: "oauthbearer", awsRegion: "eu-west-1" };
  const [message] = await saidTo({}, sasl);
  const url = new URL(Buffer.from(message.match(/Bearer ([\w-]+)/)[1], "base64url").toString());
  expect([url.host, Object.fromEntries(url.searchParams)]).toMatchObject([
    "kafka.eu-west-1.amazonaws.com",
    {
      Action: "kafka-cluster:Connect",
      "X-Amz-Credential": expect.stringMatching(/^TESTKEY\/\d{8}\/eu-west-1\/kafka-cluster\//),
      "X-Amz-Signature": expect.stringMatching(/^[0-9a-f]{64}$/),
    },
  ]);
  const busy = saidTo({ errorCode: 58, errorMessage: "[c4c1]: Too many connects" }, { ...sasl });
  await expect(busy).rejects.toMatchObject({ name: "KafkaError", code: undefined });
});

test("incomplete SASL options are refused at once", async () => {
  const options = { brokers: ["127.0.0.1:1"], sasl: { mechanism: "oauthbearer", clientId: "meter" } };
  await expect(openKafkaLog(options, logger)).rejects.toThrow(/kafka.sasl needs .* tokenUrl/);
});

test("a token URL with a password is refused, and not quoted", async () => {
  const sasl = { mechanism: "oauthbearer", tokenUrl: "http://a:hidden@127.0.0.1:1/", clientId: "a", clientSecret: "b" };
  await expect(openKafkaLog({ brokers: ["127.0.0.1:1"], sasl }, logger)).rejects.toThrow(/URL with no password$/);
});

describeOnOwnServers("signing in to Kafka", () => {
  let kafka: ManagedKafka;
  beforeAll(async () => {
    kafka = await startManagedKafka();
  });
  afterAll(() => kafka?.stop());

  async function open({ onTestFinished }, options) {
    const log = await openKafkaLog({ brokers: kafka.listeners.SASL, ...options }, logger);
    onTestFinished(() => log.close());
    return log;
  }
  async function tokens({ onTestFinished }, lifeSeconds?) {
    const endpoint = await startTokenEndpoint(lifeSeconds);
    onTestFinished(endpoint.stop);
    return endpoint;
  }
  const scram = { mechanism: "scram-sha-256", username: "meter", password: "line-secret" };

  test.concurrent.for(["endpoint", "provider", "scram"])("one connection outlives its sessions: %s", async (way, t) => {
    const oauthBearerProvider = async () => ({ value: unsignedToken("meter", "kafka", 3) });
    const ways = {
      endpoint: (await tokens(t)).sasl,
      provider: { mechanism: "oauthbearer", oauthBearerProvider },
      scram,
    };
    const cluster = new Cluster({ brokers: kafka.listeners.SASL, sasl: ways[way] });
    t.onTestFinished(() => cluster.links.close());
    // A cluster retries nothing, so a connection that the broker ends fails the test.
    for (const pauseMs of [...Array(20).fill(100), SESSION_MS + 100, 0]) {
      await Promise.all([cluster.lookUp("any"), cluster.lookUp("other")]);
      await sleep(pauseMs);
    }
  });

  test.concurrent("records flow once each through an outage of the endpoint", async (t) => {
    const endpoint = await tokens(t, 2);
    const log = await open(t, { sasl: endpoint.sasl });
    const topic = await newTopic(log);
    const reader = await startReader(log, topic);
    await log.append(topic, numbered(0, 5));
    await t.expect.poll(reader.numbers).toEqual(range(0, 5));
    endpoint.status = 503;
    // A session may be renewed with the last token for as long as that lives.
    await sleep(2000 + SESSION_MS);
    const appended = log.append(topic, numbered(5, 10));
    await t
      .expect(log.describe(topic))
      .rejects.toMatchObject({ code: "logUnavailable", message: expect.stringContaining("503") });
    endpoint.status = 200;
    await appended;
    await t.expect.poll(reader.numbers).toEqual(range(0, 10));
  });

  test.concurrent("connections share a token", async (t) => {
    const endpoint = await tokens(t, 600);
    const log = await open(t, { sasl: endpoint.sasl });
    const topic = await newTopic(log);
    await log.append(topic, numbered(0, 1));
    await log.read(topic, 0, 0, 1);
    t.expect(endpoint.granted).toBe(1);
  });

  test.concurrent("a client certificate is taken", async (t) => {
    const ssl = { ca: kafka.cert, cert: kafka.cert, key: kafka.key };
    const log = await open(t, { brokers: kafka.listeners.MUTUAL, ssl });
    t.expect((await log.describe(await newTopic(log))).partitions).toHaveLength(1);
  });

  const mutual = (ssl) => () => ({ brokers: kafka.listeners.MUTUAL, ssl: typeof ssl === "function" ? ssl() : ssl });
  test.concurrent.for([
    ["a wrong secret", (sasl) => ({ sasl: { ...sasl, clientSecret: "wrong" } }), /401 invalid_client/],
    ["a wrong scope", (sasl) => ({ sasl: { ...sasl, scope: "other" } }), /insufficient_scope/],
    ["a wrong password", () => ({ sasl: { ...scram, password: "wrong" } }), /authentication failed/],
    ["another mechanism", () => ({ sasl: { ...scram, mechanism: "plain" } }), /takes .*OAUTHBEARER/],
    ["an unknown authority", mutual(true), /self.signed certificate/],
    ["no client certificate", mutual(() => ({ ca: kafka.cert })), /certificate/],
    ["a key that is none", mutual(() => ({ ca: kafka.cert, cert: kafka.cert, key: "none" })), /TLS failed/],
    ["no TLS", mutual(false), /needs TLS/],
    ["no SASL", () => ({}), /SASL is not set, but this listener needs .*SCRAM-SHA-256/],
    ["TLS on a plain listener", () => ({ brokers: kafka.brokers, ssl: true }), /TLS is set, but/],
    ["TLS on a plain listener with SASL", () => ({ ssl: true, sasl: scram }), /TLS is set, but/],
  ])("waiting cannot mend %s", async ([, optionsOf, cause], t) => {
    const log = await open(t, optionsOf((await tokens(t)).sasl));
    const error = await log.describe("any").catch((error) => error);
    t.expect([error.code, error.message, isFatal(error)]).toEqual(["logRefused", expect.stringMatching(cause), true]);
  });

  test.concurrent("an endpoint that has worked and then answers 404 is waited for", async (t) => {
    const endpoint = await tokens(t);
    await tokenFor(endpoint.sasl);
    for (const status of [302, 403, 404]) {
      endpoint.status = status;
      forgetToken(endpoint.sasl);
      await t.expect(tokenFor(endpoint.sasl).catch(isRetriable)).resolves.toBe(true);
      await t.expect(tokenFor({ ...endpoint.sasl }).catch(isRetriable)).resolves.toBe(false);
    }
  });

  test.concurrent("only the denial of an own topic is fatal", async (t) => {
    const log = await open(t, { sasl: scram, ownTopics: ["own"] });
    for (const topic of ["own", "foreign"]) {
      await kafka.deny("TOPIC", topic, "ALL");
      const describe = () => log.describe(topic).catch((error) => [error.message, isFatal(error)]);
      await t.expect
        .poll(describe)
        .toEqual([expect.stringContaining(`Describe on the topic ${topic}`), topic === "own"]);
    }
  });

  test("a password that has worked is fatal only once its refusal lasts", async (t) => {
    const sasl = { ...scram };
    const log = await open(t, { sasl });
    const topic = await newTopic(log);
    sasl.password = "wrong";
    const appended = log.append(topic, numbered(0, 1));
    await sleep(400);
    sasl.password = scram.password;
    await appended;
    sasl.password = "wrong";
    await sleep(SESSION_MS);
    const describe = () => log.describe(topic).catch((error) => [error.code, isFatal(error)]);
    t.expect(await describe()).toEqual(["logUnavailable", false]);
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 10_000);
    t.onTestFinished(() => clock.mockRestore());
    t.expect(await describe()).toEqual(["logRefused", true]);
  });

  test("a member that can never join its group tells the process why", async (t) => {
    const log = await open(t, { sasl: scram, sessionTimeoutMs: 10 });
    const topic = await newTopic(log);
    const fault = nextFatal();
    await startReader(log, topic);
    expect(await fault).toMatchObject({ code: "logRefused", message: expect.stringContaining("SESSION_TIMEOUT") });
  });
});

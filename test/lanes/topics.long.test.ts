import kafkajs from "kafkajs";
import { expect, it } from "vitest";
import { environmentNamed } from "../../infra/config/environment.js";
import { prepareEnvironment } from "../../services/runtime/index.js";
import { readHealth } from "../../store/operations/index.js";
import { withAdmin } from "../log/with-admin.js";
import { deleteTopic, openEnvironment, type TestEnvironment } from "../recovery/recovery-fixtures.js";
import { runCli } from "../support/cli.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack, stack, uniqueEnv } from "../support/stack.js";
import { holdUp } from "./barrier-fixtures.js";

const entriesOf = (settings: Record<string, string>) =>
  Object.entries(settings).map(([name, value]) => ({ name, value }));

/** The variables of an environment, one of whose topics is there before its first start. */
async function madeBeforehand(which: "usageTopic" | "factsTopic" | "ledgerTopic", settings: Record<string, string>) {
  const METERLINE_ENV = uniqueEnv();
  const topic = environmentNamed(METERLINE_ENV)[which];
  const topics = [{ topic, numPartitions: 1, replicationFactor: 1, configEntries: entriesOf(settings) }];
  await withAdmin(stack.kafkaBrokers, (admin) => admin.createTopics({ topics, waitForLeaders: false }));
  return { METERLINE_ENV };
}

async function settingsOf({ runtime, names }: TestEnvironment) {
  return Object.fromEntries((await runtime.log.settings(names.usageTopic)).map(({ name, value }) => [name, value]));
}

describeOnStack("Meterline's topics", () => {
  it.each([
    ["usageTopic", { "cleanup.policy": "compact,delete" }, "cleanup.policy=delete"],
    ["factsTopic", { "cleanup.policy": "compact" }, "cleanup.policy=delete"],
    ["ledgerTopic", { "retention.bytes": "1000000000" }, "retention.bytes=-1"],
    ["usageTopic", { "retention.ms": "60000" }, "retention.ms=-1"],
    ["usageTopic", { "unclean.leader.election.enable": "true" }, "unclean.leader.election.enable=false"],
  ] as const)("refuse a %s with %o", async (which, settings, remedy) => {
    const [{ name, value }] = entriesOf(settings);
    await expect(openEnvironment(await madeBeforehand(which, settings))).rejects.toMatchObject({
      code: "unsafeTopic",
      message: expect.stringMatching(`has ${name}=${value}: .* --add-config ${remedy}$`),
    });
  });

  it("take producers' timestamps only without a dedup window, which ends `serve`", async () => {
    const env = await madeBeforehand("usageTopic", {});
    expect(await settingsOf(await openEnvironment(env))).toMatchObject({ "message.timestamp.type": "CreateTime" });
    const refused = await runCli(["serve", "--roles", "rater"], {
      env: stackEnv({ ...env, METERLINE_DEDUP_WINDOW_DAYS: "7" }),
    });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("message.timestamp.type=LogAppendTime") });
  });

  it("lose the broker's retention, and keep what was chosen for them", async () => {
    // All that the first release set.
    const released = { "message.timestamp.type": "LogAppendTime" };
    const upgraded = await openEnvironment(await madeBeforehand("usageTopic", released));
    await expect.poll(() => settingsOf(upgraded)).toMatchObject({ ...released, "retention.ms": "-1" });
    const month = { "retention.ms": "2592000000" };
    expect(await settingsOf(await openEnvironment(await madeBeforehand("usageTopic", month)))).toMatchObject(month);
  });

  it("hold the close when one is altered while Meterline runs", async () => {
    const meterline = await openEnvironment();
    const configEntries = entriesOf({ "cleanup.policy": "compact" });
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: meterline.names.usageTopic, configEntries }];
    await withAdmin(stack.kafkaBrokers, (admin) => admin.alterConfigs({ resources }));
    await expect.poll(() => holdUp(meterline)).toContain("cleanup.policy=compact");
    expect(await readHealth(meterline.runtime)).toMatchObject({
      status: "stopped",
      problems: [await holdUp(meterline)],
    });
  });

  it("show in health when deleted, and come back with a partition for each lane", async () => {
    const meterline = await openEnvironment({ METERLINE_PARTITIONS: "2" });
    const { runtime, names } = meterline;
    await deleteTopic(names.factsTopic);
    await deleteTopic(names.ledgerTopic);
    expect(await readHealth(runtime)).toMatchObject({
      status: "stopped",
      problems: [names.factsTopic, names.ledgerTopic].map((topic) =>
        expect.stringContaining(`${topic} does not exist`),
      ),
    });
    await prepareEnvironment(runtime);
    expect(await readHealth(runtime)).toEqual({ status: "ok", lag: 0 });

    await deleteTopic(names.usageTopic);
    await prepareEnvironment({ ...runtime, config: { ...runtime.config, partitions: 1 } });
    expect((await runtime.log.describe(names.usageTopic)).partitions).toHaveLength(2);
  });
});

import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Database } from "../../infra/db/database.js";
import { openPglite } from "../../infra/db/pglite.js";
import { openEmbeddedLog } from "../../infra/log/embedded/embedded-log.js";
import { logContract } from "./log-contract.js";
import { logger, newTopic, numbered, numbersIn, range } from "./log-fixtures.js";

describe("the embedded log", () => {
  let database: Database;
  beforeAll(async () => {
    database = await openPglite({ schema: "test" });
  });
  afterAll(() => database.close());

  logContract(
    () => openEmbeddedLog(database, logger),
    (log, topic, partition, offset) => log.trim(topic, partition, offset),
  );

  test("goes on from where it was when it is opened again", async () => {
    const first = await openEmbeddedLog(database, logger);
    const topic = await newTopic(first);
    await first.append(topic, numbered(0, 3));
    const { id } = await first.describe(topic);
    await first.close();
    const second = await openEmbeddedLog(database, logger);
    await second.append(topic, numbered(3, 5));
    expect(numbersIn((await second.read(topic, 0, 0, 10)).records)).toEqual(range(0, 5));
    expect((await second.describe(topic)).id).toBe(id);
  });

  test("trim frees rows, never moves the start back or past the end, and reuses no offset", async () => {
    const log = await openEmbeddedLog(database, logger);
    const topic = await newTopic(log);
    await log.append(topic, [{ key: null, value: randomBytes(2_000_000) }, ...numbered(1, 5)]);
    await log.trim(topic, 0, 99);
    await log.trim(topic, 0, 2);
    expect(await database.query("SELECT FROM log_records WHERE topic = $1", [topic])).toEqual([]);
    await log.append(topic, numbered(5, 6));
    expect((await log.describe(topic)).partitions).toEqual([{ partition: 0, start: 5, end: 6 }]);
  });
});

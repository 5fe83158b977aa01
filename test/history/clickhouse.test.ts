import { beforeAll, describe } from "vitest";
import { clickHouseHistory } from "../../store/history/clickhouse/clickhouse-history.js";
import { useClickHouse } from "../support/clickhouse.js";
import { stackEnv } from "../support/meterline.js";
import { historyContract } from "./history-contract.js";

describe("history in ClickHouse", () => {
  const [server, env] = [useClickHouse(), stackEnv()];
  beforeAll(() => void Object.assign(env, { CLICKHOUSE_URL: server().url }));
  historyContract({ backEnd: clickHouseHistory, env });
});

import { beforeAll, expect, it } from "vitest";
import { call, suiteApi } from "../api/api-fixtures.js";
import { describeOnStack } from "../support/stack.js";

describeOnStack("the raw and fact tables", () => {
  const api = suiteApi();
  const query = (text: string, ...params: unknown[]) => api.runtime.db.query(text, params);
  const times = [
    "2001-03-01T00:00:00Z",
    ...[2, 1].map((years) => `${new Date().getUTCFullYear() - years}-12-31T23:59:59.999999Z`),
  ];
  beforeAll(() => api.send(times.map((time) => call("acme", time, 20, { time }))));

  it.each(["event_blocks", "fact_blocks"])(
    "split %s by time: a hypertable under TimescaleDB, else partitions",
    async (name) => {
      expect(await query(`select count(distinct tableoid) from ${name}`)).toEqual([{ count: 3 }]);
      const timescale = (await query("select from pg_extension where extname = 'timescaledb'")).length > 0;
      const listed = timescale
        ? "timescaledb_information.hypertables where hypertable_schema = current_schema() and hypertable_name = $1"
        : "pg_partitioned_table where partrelid = $1::regclass";
      expect(await query(`select count(*) from ${listed}`, name)).toEqual([{ count: 1 }]);
    },
  );

  it.each(["event_blocks", "fact_blocks"])("never change a row of %s", async (name) => {
    await expect(query(`update ${name} set "offset" = 0`)).rejects.toThrow("never changed or deleted");
    await expect(query(`delete from ${name}`)).rejects.toThrow("never changed or deleted");
  });
});

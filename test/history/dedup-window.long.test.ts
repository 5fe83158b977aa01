import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startRoles } from "../../services/serve/index.js";
import { useClickHouse } from "../support/clickhouse.js";
import { startMeterline } from "../support/meterline.js";
import { CATALOG } from "./business.js";

const [WINDOW_DAYS, DAYS, EVENTS_A_DAY] = [2, 14, 5000];
const DAY_MS = 86_400_000;

describe("a dedup window, with history in ClickHouse", () => {
  const server = useClickHouse();

  // Embedded, since a broker stamps records with the real time.
  test("stops Postgres from growing with the events once it is full", async () => {
    let day = 0;
    const [startMs, firstMs] = [performance.now(), Date.UTC(2025, 0, 1)];
    vi.spyOn(Date, "now").mockImplementation(() => firstMs + day * DAY_MS + Math.floor(performance.now() - startMs));
    vi.stubEnv("METERLINE_TEST_CLICKHOUSE_URL", server().url);
    const env = { METERLINE_DEDUP_WINDOW_DAYS: String(WINDOW_DAYS) };
    const meterline = await startMeterline({ env, catalog: CATALOG, roles: ["event-sink", "fact-sink"] });
    onTestFinished(() => meterline.stop());
    const { runtime } = meterline;
    const one = async (query: string) => Number((await runtime.db.query<{ value: string }>(query))[0]?.value);
    const sizes: number[] = [];
    for (; day < DAYS; day++) {
      // A rater expires keys as it starts.
      const rater = await startRoles(runtime, ["rater"]);
      const kept = Math.min(day, WINDOW_DAYS) * EVENTS_A_DAY;
      await expect.poll(() => one("select count(*) as value from dedup_keys")).toBe(kept);
      await runtime.db.query("vacuum");
      const event = (n: number) => ({ id: `${day}-${n}`, customer: `c${n % 5}`, type: "call", quantity: 1 });
      await meterline.send(Array.from({ length: EVENTS_A_DAY }, (_, n) => event(n)));
      await rater.stop();
      sizes.push(
        await one(`select sum(pg_total_relation_size(oid)) as value from pg_class
                   where relnamespace = current_schema()::regnamespace and relkind = 'r'
                     and relname not in ('outbox', 'log_records')`),
      );
    }
    const bytesAnEvent = (from: number, to: number) => (sizes[to] - sizes[from]) / ((to - from) * EVENTS_A_DAY);
    expect(bytesAnEvent(0, WINDOW_DAYS)).toBeGreaterThan(50);
    expect(bytesAnEvent(DAYS / 2, DAYS - 1)).toBeLessThan(10);
  }, 300_000);
});

import { expect, onTestFinished, vi } from "vitest";
import { startMeterlineApi } from "../support/api.js";
import { signedSum, storedEvents, storedFacts } from "../support/history.js";
import { type MeterlineOptions, stackEnv } from "../support/meterline.js";

export function catalogAt(price: number, meters: object = {}, charges: object = {}) {
  const unit = { price: { model: "unit", unitAmount: String(price) } };
  return {
    currency: "USD",
    meters: {
      calls: { event: "call", aggregation: "sum" },
      users: { event: "call", aggregation: "countUnique", unique: "user" },
      peak: { event: "gauge", aggregation: "max" },
      ...meters,
    },
    plans: { pro: { charges: { calls: unit, users: unit, peak: unit, ...charges } } },
    defaultPlan: "pro",
  };
}

export function event(id: string | number, fields: object = {}) {
  return { id: String(id), customer: "acme", type: "call", time: "2025-01-10T00:00:00Z", quantity: 1, ...fields };
}

/** On the real servers, and stopped when the test ends. */
export async function replayBooks(options: MeterlineOptions = {}) {
  const api = await startMeterlineApi({ env: stackEnv(), catalog: catalogAt(1), ...options });
  onTestFinished(() => api.stop());
  async function reaches(jobId: string, status: string) {
    const settled = async () => {
      const { body } = await api.get(`/replay/${jobId}`);
      expect(body).toMatchObject({ status });
      return body;
    };
    const job = await vi.waitFor(settled, { timeout: 25_000, interval: 30 });
    return { ...job, diff: (await api.get(`/replay/${jobId}/diff`)).body };
  }
  async function run(
    path: string,
    body: { dryRun?: boolean; [key: string]: unknown },
    status = body.dryRun ? "ready" : "promoted",
  ) {
    const answer = await api.post(path, body);
    expect(answer).toMatchObject({ status: 202 });
    return reaches(answer.body.jobId, status);
  }
  const one = async (query: string) =>
    Number(Object.values((await api.runtime.db.query<object>(query))[0] as object)[0]);
  return {
    ...api,
    reaches,
    one,
    replay: (body = {}) => run("/replay", body),
    void: (events: object[], status?: string) => run("/events/void", { events, reason: "test" }, status),
    async promote(jobId: string) {
      await api.post(`/replay/${jobId}/promote`);
      return reaches(jobId, "promoted");
    },
    /** What a consumer that only adds facts has. */
    async billed() {
      await api.caughtUp();
      return signedSum(await storedFacts(api.runtime.db));
    },
    async verdicts() {
      return (await storedEvents(api.runtime.db)).map(({ reason, status }) => reason ?? status);
    },
    /** Sends events of one unit for the same customers to every lane, until the result is called. It gives their number. */
    traffic(lanes = 2) {
      let [sent, stopped] = [0, false];
      const sending = (async () => {
        while (!stopped) {
          await api.append([event(`live-${sent}`, { customer: `c${sent % 3}` })], sent % lanes);
          sent += 1;
          await api.runtime.clock.sleep(3);
        }
      })();
      return async () => {
        stopped = true;
        await sending;
        return sent;
      };
    },
  };
}

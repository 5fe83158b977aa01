// Writes every example's usage.csv: node examples/generate-usage.mjs [FOLDER]. The same files come out every time.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const HOUR_MS = 3_600_000;
const SEPTEMBER = { startMs: Date.UTC(2025, 8, 1), hours: 720 };
const JANUARY_TO_SEPTEMBER = { startMs: Date.UTC(2025, 0, 1), hours: 6552 };

let state = 20250901;
/** A whole number from `low` to `high`, by the Park-Miller generator. */
function between(low, high) {
  state = (state * 48271) % 2147483647;
  return low + (state % (high - low + 1));
}
const oneIn = (count) => between(1, count) === 1;
const oneOf = (...choices) => choices[between(0, choices.length - 1)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const during = ({ startMs, hours }) => startMs + between(0, hours * 3600 - 1) * 1000;
const inHour = (hour) => during({ startMs: SEPTEMBER.startMs + hour * HOUR_MS, hours: 1 });

/** `count` rows of one customer, at random times. */
const scattered = (customer, count, properties, span = SEPTEMBER) =>
  times(count, () => ({ customer, timeMs: during(span), ...properties() }));

const request = (model, mode, input, cached = "") => ({ model, mode, input, cached, output: between(200, 6000) });
const run = (memoryGb, longestMs) => ({ duration_ms: between(100, longestMs * 100) / 100, memory_gb: memoryGb });
const query = (nodes) => ({ seconds: (oneIn(3) ? between(5, 599) : between(600, 108_000)) / 10, nodes });

const EXAMPLES = {
  "llm-api": {
    type: "llm.request",
    rows: () => [
      ...scattered("acme", 900, () =>
        oneIn(4)
          ? request("small", "batch", between(20_000, 150_000))
          : request("large", "online", between(2000, 90_000), oneIn(2) ? between(10_000, 80_000) : ""),
      ),
      ...scattered("birchwood-legal", 120, () => request("large", "online", between(60_000, 280_000))),
      ...scattered("cobalt-games", 480, () => request("small", "online", between(500, 30_000), between(2000, 40_000))),
    ],
  },
  serverless: {
    type: "function.run",
    rows: () => [
      ...scattered("acme", 600, () => run(oneOf(0.5, 2, 8, 10), 900_000)),
      ...scattered("cobalt-games", 60, () => run(0.125, 800)),
    ],
  },
  storage: {
    type: "storage.sample",
    rows: () =>
      times(SEPTEMBER.hours, (hour) =>
        times(oneIn(20) ? 2 : 1, () => {
          return { customer: "acme", timeMs: inHour(hour), gb: (42_000 + hour * 45 + between(0, 900)) / 10 };
        }),
      ).flat(),
  },
  monitoring: {
    type: "host.seen",
    rows: () =>
      times(SEPTEMBER.hours, (hour) => {
        const loadTest = hour >= 400 && hour < 405;
        const hosts = loadTest ? 25 : hour % 24 === 14 ? between(2, 5) : 1;
        return times(hosts, (index) => ({ customer: "acme", timeMs: inHour(hour), host: `web-${index + 1}` }));
      }).flat(),
  },
  warehouse: {
    type: "warehouse.run",
    rows: () => [
      ...scattered("acme", 500, () => query(oneOf(2, 4, 8, 16)), JANUARY_TO_SEPTEMBER),
      ...scattered("birchwood-legal", 80, () => query(oneOf(1, 2))),
    ],
  },
  messaging: {
    type: "sms.sent",
    rows: () =>
      scattered("acme", 600, () => {
        return { country: oneOf("DE", "DE", "US", "US", "CA", "BR"), segments: oneIn(3) ? between(2, 4) : "" };
      }),
  },
};

const folder = process.argv[2] ?? fileURLToPath(new URL(".", import.meta.url));
for (const [name, { type, rows }] of Object.entries(EXAMPLES)) {
  const events = rows()
    .sort((a, b) => a.timeMs - b.timeMs)
    .map(({ customer, timeMs, ...properties }, index) => {
      return {
        id: `e${index + 1}`,
        customer,
        type,
        time: new Date(timeMs).toISOString().replace(".000", ""),
        ...properties,
      };
    });
  const lines = [Object.keys(events[0]), ...events.map(Object.values)].map((cells) => `${cells.join(",")}\n`);
  mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, name, "usage.csv"), lines.join(""));
}

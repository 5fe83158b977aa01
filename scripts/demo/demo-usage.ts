import { setTimeout as sleep } from "node:timers/promises";
import type { DemoClient } from "./demo-client.js";
import { monthStartMs } from "./demo-clock.js";
import type { DemoEvent, Example } from "./read-example.js";

const DAY_MS = 86_400_000;
const FLOW_INTERVAL_MS = 1000;

/** Who sends requests, and how many times the example's output each of theirs has. */
const SENDERS = Object.entries({
  acme: 60,
  "birchwood-legal": 25,
  "cobalt-games": 30,
  "dunmore-health": 150,
  "elm-studio": 15,
  "fjord-labs": 70,
  "fjord-retail": 40,
});

/** Busier as the weeks go by, and quiet at weekends. */
export function usageBetween(example: Example, fromMs: number, toMs: number): DemoEvent[] {
  const events: DemoEvent[] = [];
  for (let index = 0, atMs = fromMs; atMs < toMs; index++) {
    events.push(...requestAt(example, index, `req-${atMs.toString(36)}`, atMs, (output, times) => output * times));
    const weekend = [0, 6].includes(new Date(atMs).getUTCDay());
    const perDay = (32 + (atMs - monthStartMs(0)) / DAY_MS / 6) * (weekend ? 0.45 : 1);
    atMs += Math.round(DAY_MS / perDay);
  }
  return events;
}

/** Sends until the signal aborts, and then throws its reason. */
export async function keepUsageFlowing(client: DemoClient, example: Example, signal: AbortSignal): Promise<never> {
  for (let index = 0; ; index++) {
    await sleep(FLOW_INTERVAL_MS, undefined, { signal });
    const events = requestAt(example, index, `live-${index}`, Date.now(), (output) => output);
    // Small requests, so that a demo left running does not dwarf its own history.
    await client.send(events.map((event) => ({ ...event, properties: shrunk(event.properties) })));
  }
}

/** One of the example's requests at another time. A few are sent twice, lack a number, or have no price. */
function requestAt(
  { events }: Example,
  index: number,
  id: string,
  atMs: number,
  scale: (output: number, times: number) => number,
): DemoEvent[] {
  const [customer, times] = SENDERS[index % SENDERS.length] as [string, number];
  const original = events[index % events.length] as DemoEvent;
  const properties = { ...original.properties, output: `${scale(Number(original.properties.output), times)}` };
  const event = { ...original, id, customer, time: new Date(atMs).toISOString(), properties };
  const triesPreview = customer === "birchwood-legal" && atMs >= monthStartMs(-1);
  if (triesPreview && index % 20 === 1) return [{ ...event, properties: { ...properties, model: "preview" } }];
  if (index % 97 === 96) return [event, event];
  if (index % 211 === 210) return [{ ...event, type: "image.generation", properties: { size: "1024" } }];
  if (index % 401 === 400) return [{ ...event, properties: { ...properties, output: "unknown" } }];
  return [event];
}

function shrunk(properties: DemoEvent["properties"]): DemoEvent["properties"] {
  return Object.fromEntries(
    Object.entries(properties).map(([name, value]) => [name, /^\d{3,}$/.test(value) ? value.slice(0, -2) : value]),
  );
}

import { setTimeout as sleep } from "node:timers/promises";

const EVENTS_PER_REQUEST = 500;
const POLL_MS = 50;

/** The demo uses the HTTP API, as a user's own code would. */
export class DemoClient {
  constructor(
    private readonly url: string,
    private readonly key: string,
    private readonly signal: AbortSignal,
  ) {}

  async call<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
    // A request in hand is left to finish, so that the server has no open connection to wait for.
    this.signal.throwIfAborted();
    const response = await fetch(`${this.url}${path}`, {
      method,
      headers: { authorization: `Bearer ${this.key}`, "content-type": "application/json" },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Answer;
  }

  async send(events: readonly object[]): Promise<void> {
    for (let start = 0; start < events.length; start += EVENTS_PER_REQUEST) {
      await this.call("POST", "/events", events.slice(start, start + EVENTS_PER_REQUEST));
    }
  }

  async caughtUp(): Promise<void> {
    while ((await this.call<{ lag: number }>("GET", "/health")).lag > 0) await sleep(POLL_MS);
  }
}

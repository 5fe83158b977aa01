import { ApiError, type Client, createClient } from "../../sdk/client/index.js";
import { sendOnce } from "./send-once.js";
import { currentKey, signOut } from "./session.js";

const READ_SECONDS = 20;
const WRITE_SECONDS = 90;
const LONG_SECONDS = 900;

/** These read every event in their scope, or write a file. */
const LONG_WORK = /\/(reconciliation(\/mend)?|comparisons|export|pdf|series)$/;

/**
 * Calls the server that the console came from, and gives up on one that stays silent. A refusal of the session's key ends
 * the session.
 */
export async function request<Result>(call: (client: Client) => Promise<Result>, key = currentKey()): Promise<Result> {
  const timers: ReturnType<typeof setTimeout>[] = [];
  function timed(sent: Request): Promise<Response> {
    const isRead = sent.method === "GET";
    const seconds = LONG_WORK.test(new URL(sent.url).pathname) ? LONG_SECONDS : isRead ? READ_SECONDS : WRITE_SECONDS;
    const doubt = isRead ? "" : " The change may have been made, so check before you make it again.";
    const waiting = new AbortController();
    const error = new ApiError("timedOut", `Meterline did not answer within ${seconds} seconds.${doubt}`);
    timers.push(setTimeout(() => waiting.abort(error), seconds * 1000));
    const options: RequestInit = { cache: "no-store", signal: AbortSignal.any([sent.signal, waiting.signal]) };
    return ["POST", "PATCH"].includes(sent.method) ? sendOnce(sent, options) : fetch(sent, options);
  }
  try {
    const url = new URL(".", location.href);
    return await call(createClient({ url: url.origin + url.pathname, apiKey: key ?? undefined, fetch: timed }));
  } catch (error) {
    const isRefused = error instanceof ApiError && (error.problem?.status === 401 || error.code === "invalidKey");
    if (isRefused && key === currentKey()) signOut(error.message);
    throw error;
  } finally {
    for (const timer of timers) clearTimeout(timer);
  }
}

import type { Clock } from "../../infra/clock.js";

const BACKLOG_RECORDS = 2000;
/** The longest rest: the first under light traffic, rising to the second at `BUSY_PER_SECOND`. */
const MOST_MS = { light: 200, busy: 1000 } as const;
const BUSY_PER_SECOND = 4000;
const MEMORY_SECONDS = 5;

/**
 * A batch costs a sink about as much as 500 records do, and each customer in it as much as several more. So under steady
 * traffic it waits for more to gather. It hardly waits after a trickle, and not at all after a batch that shows a backlog.
 */
export function restMsBy(clock: Clock): (records: number) => number {
  let [perSecond, lastUs] = [0, clock.nowUs()];
  return (records) => {
    if (records >= BACKLOG_RECORDS) return 0;
    const nowUs = clock.nowUs();
    perSecond = perSecond * Math.exp(Math.min(lastUs - nowUs, 0) / 1e6 / MEMORY_SECONDS) + records / MEMORY_SECONDS;
    lastUs = nowUs;
    const mostMs = Math.max(MOST_MS.light, MOST_MS.busy * Math.min(perSecond / BUSY_PER_SECOND, 1));
    return Math.min(records * 5, mostMs);
  };
}

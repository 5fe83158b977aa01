import { instant, isoText } from "../model/calendar.js";
import { computeBooks, type ModelBooks } from "../model/compute-books.js";
import type { History, Job } from "./history.js";
import type { SentEvent } from "./producers.js";
import type { StoredRecord } from "./simulated-log.js";

export interface PeriodKey {
  readonly customer: string;
  readonly startUs: number;
  readonly endUs: number;
}

export const microsOf = (text: string): number => Number(instant(text));

function parsed({ value }: StoredRecord): unknown {
  try {
    return JSON.parse(String(value));
  } catch {
    return undefined;
  }
}

/** The event of a record that is well formed, as far as this run's producers can spoil one. */
export function eventOf(record: StoredRecord): SentEvent | undefined {
  const event = parsed(record) as SentEvent | undefined;
  const isSound = event?.customer && Number(event.quantity) && event.time > "2000" && event.properties.user !== "\0";
  return isSound ? event : undefined;
}

/**
 * The catalog versions that a period may have, by the rules alone. There is more than one only where a replay raced
 * with the period's first event, a subscription change or another replay, or was cancelled part way.
 */
export function versionsAllowed(history: History, records: readonly StoredRecord[], period: PeriodKey): Set<number> {
  const { versions, jobs, scheduleChanges } = history;
  const base = versions.findLastIndex(({ effectiveUs }) => effectiveUs <= period.startUs) + 1;
  const events = records.flatMap((record) => {
    const event = eventOf(record);
    const timeUs = event?.customer === period.customer ? Date.parse(event.time) * 1000 : Number.NaN;
    return event && period.startUs <= timeUs && timeUs < period.endUs ? [{ ...record, ...event }] : [];
  });

  /** The period may have had other bounds while the job ran. */
  const isMoving = (job: Job) =>
    scheduleChanges.some(({ customer, fromUs, committedUs, jobId }) => {
      const doneUs = jobId === null ? committedUs : (jobs.find(({ id }) => id === jobId)?.promotedByUs ?? Infinity);
      return customer === period.customer && fromUs <= period.endUs && doneUs >= job.askedUs;
    });
  const selects = ({ request }: Job, some: typeof events) => {
    const { eventCode, offsets, fromUs = 0, toUs = Infinity } = request;
    if (eventCode) return some.some(({ type }) => type === eventCode);
    if (offsets) return some.some(({ partition, offset }) => offset >= (offsets[partition] ?? Infinity));
    return fromUs < period.endUs && period.startUs < toUs;
  };
  const possible = jobs.filter(
    (job) =>
      job.version !== undefined &&
      job.mayPromote &&
      (job.request.customer ?? period.customer) === period.customer &&
      (isMoving(job) || selects(job, events)),
  );
  const certain = possible.filter((job) => {
    const earlier = events.filter(({ appendedUs }) => appendedUs < job.askedUs);
    const hadUsage =
      earlier.some(({ type }) => type === "call") &&
      !jobs.some(({ request }) => request.voids?.some(({ id }) => earlier.some((event) => event.id === id)));
    const isNewer = versions[base - 1].effectiveUs >= job.askedUs;
    return job.promotedByUs !== undefined && !isMoving(job) && hadUsage && !isNewer && selects(job, earlier);
  });
  const standing = possible.filter((job) => !certain.some(({ askedUs }) => (job.promotedByUs ?? Infinity) <= askedUs));
  return new Set([...(certain.length === 0 ? [base] : []), ...standing.map(({ version }) => version as number)]);
}

/** What the independent model makes of the usage topic and the history. */
export function modelBooks(
  history: History,
  records: readonly StoredRecord[],
  nowUs: number,
  versionOf: (customer: string, startUs: number) => number | undefined,
): ModelBooks {
  const { versions, jobs } = history;
  const now = isoText(BigInt(nowUs));
  return computeBooks({
    catalog: versions[0].document,
    catalogFor(customer, periodStart) {
      const startUs = microsOf(periodStart);
      const version = versionOf(customer, startUs);
      return (version ? versions[version - 1] : versions.findLast(({ effectiveUs }) => effectiveUs <= startUs))
        ?.document;
    },
    subscriptions: [...history.subscriptions.values()].filter(
      ({ start, end }) => !end || microsOf(end) > microsOf(start),
    ),
    grants: history.grants,
    events: records.map(parsed),
    voided: jobs.flatMap(({ request, promotedByUs }) => (promotedByUs ? (request.voids ?? []) : [])),
    arrival: now,
    billEmptyPeriodsBefore: now,
  });
}

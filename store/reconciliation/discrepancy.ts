import { z } from "zod";
import type { Period } from "../../domain/accounts/period.js";
import { type Decimal, formatDecimal } from "../../domain/values/decimal.js";
import { DAY_US, formatInstant } from "../../domain/values/instant.js";

const RESTORE_FACTS =
  "A replay cannot mend this: it never rewrites a stored fact. Restore the fact from the facts topic or a backup";
const RESTORE_EVENT =
  "Do not replay yet: a replay would bill what the raw table holds now. Restore the record from the usage topic or a backup";

/** What mends each kind of discrepancy, and whether that is a replay. */
const REMEDIES = {
  quantityMismatch: {
    replay: true,
    remedy: "The replay bills what the raw events say. If a raw event was altered, restore it instead",
  },
  eventCountMismatch: { replay: true, remedy: "The replay rebuilds the line from the raw events" },
  tallyMismatch: { replay: true, remedy: "The replay rebuilds the line's running state from the raw events" },
  eventNotBilled: { replay: true, remedy: "The replay rates the events again" },
  billedTwice: {
    replay: false,
    remedy: "A replay keeps both records rated. Void the event, and send it once with a new id",
  },
  counterMismatch: {
    replay: true,
    remedy: "The replay sets the counter to what its facts add up to, and corrects whatever it has billed wrongly",
  },
  counterMissing: {
    replay: false,
    remedy: "A replay refuses this account: it would bill the line twice. Restore the row in `lines` or `periods`",
  },
  rawEventMissing: { replay: false, remedy: RESTORE_EVENT },
  factMissing: { replay: false, remedy: RESTORE_FACTS },
  factAltered: { replay: false, remedy: `${RESTORE_FACTS}; if the facts are right, correct \`fact_totals\`` },
  sequenceGap: { replay: false, remedy: RESTORE_FACTS },
  walletMismatch: {
    replay: false,
    remedy:
      "A replay cannot mend this: it only adds wallet transactions. Restore the row that disagrees with the facts",
  },
  grantMismatch: {
    replay: false,
    remedy: "A replay cannot mend this. Once the transactions agree with the facts, set `grants.used` to their sum",
  },
  invoiceMismatch: {
    replay: false,
    remedy: "A replay cannot mend this: a final invoice never changes. Restore the invoice or its facts from a backup",
  },
} as const;

export type DiscrepancyCode = keyof typeof REMEDIES;

const name = z.string().nullable().describe("Null where the discrepancy has none, or it was lost with the row");

export const discrepancySchema = z.object({
  code: z.enum(Object.keys(REMEDIES) as DiscrepancyCode[]),
  message: z.string(),
  customer: name,
  periodId: name,
  periodStart: name,
  lineId: name,
  charge: name,
  expected: z.string(),
  actual: z.string(),
  replay: z
    .object({
      customer: z.string(),
      from: z.string(),
      to: z.string(),
      catalogVersion: z.int().optional(),
      reason: z.string(),
    })
    .nullable()
    .describe("The body for POST /replay; null where no replay can mend it"),
  remedy: z.string(),
});

export type Discrepancy = z.output<typeof discrepancySchema>;

export interface Place {
  readonly customer: string | null;
  readonly period?: Pick<Period, "id" | "startUs" | "endUs" | "catalogVersion">;
  /** For events that are in no period. */
  readonly timeUs?: number;
  readonly lineId?: string | null;
  readonly charge?: string | null;
}

const MAX_LISTED = 1000;
const MAX_REPLAY_US = 90 * DAY_US;

/** Counts every discrepancy, and keeps the first of them. */
export class Findings {
  readonly listed: Discrepancy[] = [];
  count = 0;

  /** Adds a discrepancy unless the two agree. A number is a count. Returns whether they do. */
  compare<Value extends Decimal | number>(
    code: DiscrepancyCode,
    place: Place,
    expected: readonly [what: string, Value],
    actual: readonly [what: string, Value],
  ): boolean {
    if (expected[1] === actual[1]) return true;
    const text = (value: Decimal | number): string => (typeof value === "number" ? `${value}` : formatDecimal(value));
    const [wanted, found] = [text(expected[1]), text(actual[1])];
    this.add(code, place, `${expected[0]}: ${wanted}; ${actual[0]}: ${found}`, wanted, found);
    return false;
  }

  add(code: DiscrepancyCode, place: Place, message: string, expected: string, actual: string): void {
    this.count += 1;
    if (this.listed.length === MAX_LISTED) return;
    const { customer, period, lineId = null, charge = null } = place;
    const { replay, remedy } = REMEDIES[code];
    this.listed.push({
      code,
      message,
      customer,
      periodId: period?.id ?? null,
      periodStart: period ? formatInstant(period.startUs) : null,
      lineId,
      charge,
      expected,
      actual,
      replay: replay ? replayOf(code, place) : null,
      remedy,
    });
  }
}

/** It names the period's own catalog version, so that mending reprices nothing. A replay takes whole periods. */
function replayOf(code: DiscrepancyCode, { customer, period, timeUs }: Place): Discrepancy["replay"] {
  const fromUs = timeUs ?? period?.startUs;
  if (customer === null || fromUs === undefined) return null;
  const to = formatInstant(Math.min(period?.endUs ?? Infinity, fromUs + MAX_REPLAY_US));
  const pin = period && { catalogVersion: period.catalogVersion };
  return { customer, from: formatInstant(fromUs), to, ...pin, reason: `Reconciliation: ${code}` };
}

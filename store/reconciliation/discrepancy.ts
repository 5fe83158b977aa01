import { z } from "zod";
import type { Period } from "../../domain/accounts/index.js";
import { DAY_US, type Decimal, formatDecimal, formatInstant } from "../../domain/values/index.js";

const restore = (what: string): string => `A replay cannot mend this. Restore ${what} from a backup`;
const RESTORE_FACT = restore("the row of `fact_blocks` (`facts` in ClickHouse)");
const REBUILD = "Run `meterline reconcile --mend`, which adds it up again";
const FROM_EVENTS =
  "The replay bills what the raw events and the agreed terms say. If one of those was altered, restore it instead";

/** What mends each kind of discrepancy, and whether that is a replay. */
const REMEDIES = {
  quantityMismatch: { replay: true, remedy: FROM_EVENTS },
  costMismatch: { replay: true, remedy: FROM_EVENTS },
  totalMismatch: { replay: false, remedy: restore("the altered row of `subscriptions` or `catalog_versions`") },
  creditMismatch: { replay: false, remedy: restore("the altered row of `grants`") },
  cycleMismatch: { replay: false, remedy: restore("the altered row of `subscriptions` or `periods`") },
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
  counterMissing: { replay: false, remedy: restore("the row of `lines`, `periods` or `accounts`") },
  rawEventMissing: {
    replay: false,
    remedy:
      "Do not replay yet: a replay would bill without the record. Restore the row of `event_blocks` (`events` in ClickHouse) from a backup",
  },
  factMissing: { replay: false, remedy: RESTORE_FACT },
  factAltered: { replay: false, remedy: RESTORE_FACT },
  sequenceGap: { replay: false, remedy: RESTORE_FACT },
  sumsMismatch: { replay: false, remedy: REBUILD },
  dailyTotalMismatch: { replay: false, remedy: REBUILD },
  walletMismatch: { replay: false, remedy: restore("the row of `wallet_transactions`") },
  drawsMismatch: { replay: false, remedy: REBUILD },
  grantMismatch: { replay: false, remedy: REBUILD },
  grantMissing: { replay: false, remedy: restore("the row of `grants`") },
  entryMismatch: { replay: false, remedy: restore("the altered row of `items`, `commitments` or `periods`") },
  potMismatch: { replay: false, remedy: restore("the altered row of `pots`, `commitments` or `grants`") },
  settledMismatch: {
    replay: false,
    remedy: restore("the altered row of `settled`, `pots`, `commitments` or `grants`"),
  },
  sectionMismatch: { replay: false, remedy: restore("the row of `sections`") },
  invoiceMismatch: { replay: false, remedy: restore("the row of `invoices`") },
} as const;

export type DiscrepancyCode = keyof typeof REMEDIES;

export const FACT_DAMAGE: readonly DiscrepancyCode[] = ["factMissing", "factAltered", "sequenceGap"];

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
  readonly period?: Pick<Period, "id" | "startUs" | "endUs">;
  /** For events that are in no period. */
  readonly span?: Pick<Period, "startUs" | "endUs">;
  readonly lineId?: string | null;
  readonly charge?: string | null;
}

const MAX_LISTED = 1000;
/** The longest window that a replay takes. */
export const MAX_REPLAY_US = 90 * DAY_US;

/** Counts every discrepancy, and keeps the first of them. */
export class Findings {
  readonly listed: Discrepancy[] = [];
  count = 0;
  readonly #codes = new Set<DiscrepancyCode>();

  has(...codes: readonly DiscrepancyCode[]): boolean {
    return codes.some((code) => this.#codes.has(code));
  }

  /** As far as they are listed. */
  hasFor(customer: string, code: DiscrepancyCode): boolean {
    return this.#codes.has(code) && this.listed.some((found) => found.code === code && found.customer === customer);
  }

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
    this.#codes.add(code);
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

/** It names no catalog, so that mending reprices nothing. A replay takes whole periods. */
function replayOf(code: DiscrepancyCode, { customer, period, span = period }: Place): Discrepancy["replay"] {
  if (customer === null || span === undefined) return null;
  const to = formatInstant(Math.min(span.endUs, span.startUs + MAX_REPLAY_US));
  return { customer, from: formatInstant(span.startUs), to, reason: `Reconciliation: ${code}` };
}

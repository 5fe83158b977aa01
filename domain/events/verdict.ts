import type { EventIdentity } from "./event.js";

export const STATUSES = ["rated", "unrated", "duplicate", "rejected"] as const;
export type Status = (typeof STATUSES)[number];

export const REJECTION_CODES = [
  "empty",
  "malformed",
  "tooLarge",
  "tooDeep",
  "nul",
  "missingField",
  "invalidField",
  "invalidTime",
  "timeOutOfRange",
  "invalidNumber",
  "missingNumber",
  "unknownSchema",
  "unmappable",
  "conflict",
  "fatal",
] as const;
export type RejectionCode = (typeof REJECTION_CODES)[number];

const UNRATED_CODES = [
  "noCatalog",
  "noPlan",
  "noMeter",
  "noCharge",
  "outsideDedupWindow",
  "setAside",
  "tooManyGroups",
  "voided",
  "erased",
] as const;
export type UnratedCode = (typeof UNRATED_CODES)[number];

/** Why a record was not rated. */
export const REASONS = [...UNRATED_CODES, "duplicate", ...REJECTION_CODES] as const;
export type Reason = (typeof REASONS)[number];

export function statusOfReason(reason: Reason): Status {
  if (reason === "duplicate") return reason;
  return UNRATED_CODES.some((code) => code === reason) ? "unrated" : "rejected";
}

/** What became of one record of the usage topic. */
export type Verdict =
  | { readonly status: "rated"; readonly code?: undefined; readonly message?: undefined }
  | { readonly status: "unrated"; readonly code: UnratedCode; readonly message: string }
  | { readonly status: "duplicate"; readonly code: "duplicate"; readonly message: string }
  | Rejection;

export const RATED: Verdict = { status: "rated" };

export function unrated(code: UnratedCode, message: string): Verdict {
  return { status: "unrated", code, message };
}

/** A value, not an exception: bad records are ordinary input. */
export class Rejection {
  readonly status = "rejected";

  constructor(
    readonly code: RejectionCode,
    readonly message: string,
    /** What could be read of the record, so that it can be searched for. */
    readonly identity: Partial<EventIdentity> = {},
  ) {}
}

/** Users' text as it is quoted in a message: short, and safe to store. */
export function excerpt(value: unknown): string {
  const text = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? "nothing");
  return (text.length > 80 ? `${text.slice(0, 80)}…` : text).toWellFormed();
}

import type { ReplayRequest } from "../../domain/replay/request.js";
import type { CatalogDocument, GrantDocument, SubscriptionDocument } from "../model/inputs.js";

export interface AppliedVersion {
  readonly document: CatalogDocument;
  readonly effectiveUs: number;
}

export interface Job {
  readonly id: string;
  readonly request: ReplayRequest;
  /** Undefined where each period keeps its version. */
  readonly version: number | undefined;
  /** Before its transaction began, and when it committed. */
  readonly askedUs: number;
  readonly committedUs: number;
  /** The first time that it was seen promoted. */
  promotedByUs?: number;
  /** A dry run may change nothing until this is true. */
  mayPromote: boolean;
}

export interface ScheduleChange {
  readonly customer: string;
  readonly fromUs: number;
  readonly committedUs: number;
  readonly jobId: string | null;
}

/** Every command that was committed, whether or not its user heard so. The usage topic is the record of events. */
export class History {
  /** Version n is at n − 1. */
  readonly versions: AppliedVersion[] = [];
  readonly subscriptions = new Map<string, SubscriptionDocument>();
  readonly scheduleChanges: ScheduleChange[] = [];
  readonly grants: (GrantDocument & { readonly beforeUsage: boolean })[] = [];
  readonly jobs: Job[] = [];
  /** Lease id → the units of its one event, which has the same id. */
  readonly leases = new Map<string, number>();
  /** Invoice id → when it was first asked to be finalized. */
  readonly finalizeRequests = new Map<string, number>();
  /** Invoice id → the final invoice as it was first seen. */
  readonly finals = new Map<string, string>();
}

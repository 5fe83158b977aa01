import { z } from "zod";
import type { Subscription } from "../cycles/index.js";
import { instantSchema, nameSchema } from "../documents/index.js";
import type { EventIdentity } from "../events/index.js";
import { DAY_US } from "../values/index.js";

const MAX_WINDOW_DAYS = 90;

/** What a job was asked to do. The conditions that are given all hold together. */
export interface ReplayRequest {
  readonly customer?: string;
  /** Those whose early events a new catalog version rates otherwise. */
  readonly customers?: readonly string[];
  readonly fromUs?: number;
  readonly toUs?: number;
  readonly eventCode?: string;
  /** Partition → its first offset. A partition that is not named selects nothing. */
  readonly offsets?: Readonly<Record<string, number>>;
  /** Leaves closed periods alone. */
  readonly openOnly?: boolean;
  /** A trial selects each customer's last cycle that had ended by then, and is never promoted. */
  readonly trialAtUs?: number;
  readonly voids?: readonly EventIdentity[];
  /** It voids the events of `customer` between `fromUs` and `toUs` that match. */
  readonly voidFilter?: VoidFilter;
  /** The customer's subscriptions that change, as they are to be. They are stored at promotion. */
  readonly subscriptions?: readonly Subscription[];
  readonly dryRun?: boolean;
  readonly reason?: string;
}

export interface VoidFilter {
  readonly type?: string;
  readonly source?: string;
  /** Each property has one of its values. */
  readonly where?: Readonly<Record<string, readonly string[]>>;
}

export function isVoid({ voids, voidFilter }: ReplayRequest): boolean {
  return voids !== undefined || voidFilter !== undefined;
}

/** Whether periods are selected by the events in them, and not by time alone. */
export function selectsByEvent(request: ReplayRequest): boolean {
  return request.eventCode !== undefined || request.offsets !== undefined || isVoid(request);
}

export function coversEveryone(request: ReplayRequest): boolean {
  return request.customer === undefined && request.customers === undefined && !selectsByEvent(request);
}

export function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

function wholeNumber(most: number): z.ZodType<number> {
  const digits = z.string().regex(/^\d+$/, "must be a whole number").transform(Number);
  return z.union([z.number(), digits], { error: "must be a whole number" }).pipe(z.int().min(0).max(most));
}

export const reasonSchema = optional(z.string().max(1000));

/** An unknown key is refused: a misspelt `dryRun` or `customer` would otherwise reprice everyone. */
export const replaySchema = z
  .strictObject({
    offsets: optional(
      z.record(z.string().regex(/^(0|[1-9]\d{0,3})$/, "must be a partition"), wholeNumber(Number.MAX_SAFE_INTEGER)),
    ),
    from: optional(instantSchema),
    to: optional(instantSchema),
    customer: optional(nameSchema),
    eventCode: optional(nameSchema),
    catalogVersion: optional(wholeNumber(2 ** 31 - 1)),
    catalog: optional(z.union([z.record(z.string(), z.unknown()), z.string()])).describe(
      "A whole catalog to try, as an object or as the text of its file",
    ),
    dryRun: optional(z.boolean()),
    reason: reasonSchema,
  })
  .superRefine(({ from, to, catalog, catalogVersion }, context) => {
    if (catalog !== undefined && catalogVersion !== undefined) {
      context.addIssue({ code: "custom", path: ["catalog"], message: "cannot be given with catalogVersion" });
    }
    if (from === undefined || to === undefined) return;
    if (to <= from) context.addIssue({ code: "custom", path: ["to"], message: "must be after from" });
    if (to - from > MAX_WINDOW_DAYS * DAY_US) {
      context.addIssue({ code: "custom", path: ["to"], message: `must be at most ${MAX_WINDOW_DAYS} days after from` });
    }
  });

export function requestOf(spec: z.output<typeof replaySchema>): ReplayRequest {
  const { customer, from: fromUs, to: toUs, eventCode, dryRun, reason } = spec;
  const offsets = Object.keys(spec.offsets ?? {}).length > 0 ? spec.offsets : undefined;
  return { customer, fromUs, toUs, eventCode, offsets, dryRun, reason };
}

import type { CatalogSpec, Negotiated } from "../catalog/index.js";

export interface Version {
  readonly version: number;
  /** 0 is the beginning of time; null was only tried. */
  readonly effectiveUs: number | null;
  /** When it was stored, which may be before it takes effect. */
  readonly createdUs?: number;
  readonly spec: Pick<CatalogSpec, "currency" | "meters" | "priceTables" | "plans" | "defaultPlan">;
}

export interface SubscriptionRow extends Negotiated {
  readonly id?: string;
  /** The id of the subscription that it continues. */
  readonly amends?: string | null;
  readonly plan: string;
  readonly startUs: number;
  readonly endUs: number | null;
  readonly timezone: string | null;
  /** It ends the running cycle and keeps the anchor, as every change did in version 0.1. */
  readonly ownPeriod?: boolean;
}

/** A customer's time in an account tree. A later one ends it. */
export interface Membership extends Pick<SubscriptionRow, "startUs" | "endUs"> {
  readonly payer: string;
  /** The payer's. */
  readonly subscriptions: readonly SubscriptionRow[];
}

/** What was agreed with one customer. The lists are oldest first. */
export interface Agreement {
  readonly versions: readonly Version[];
  readonly subscriptions: readonly SubscriptionRow[];
  readonly memberships?: readonly Membership[];
}

/** The version that a promoted replay named for a cycle, and when the replay was requested. */
export interface Pin {
  readonly version: number;
  readonly atUs: number;
}

export type Applied = Version & { readonly effectiveUs: number };

/** The applied versions that price some time, by date. One from the beginning of time replaces all that have begun. */
export function timelineOf({ versions }: Agreement): Applied[] {
  const applied = versions.filter((entry): entry is Applied => entry.effectiveUs !== null);
  const standing = applied.filter(({ version, effectiveUs, createdUs = Infinity }) => {
    return !applied.some((later) => {
      const wasToCome = createdUs < effectiveUs && (later.createdUs ?? Infinity) < effectiveUs;
      return later.version > version && later.effectiveUs === (wasToCome ? effectiveUs : 0);
    });
  });
  return standing.sort((a, b) => a.effectiveUs - b.effectiveUs);
}

/** The name of a subscription's plan, or with none the default plan's, if this version has it. */
export function planNameIn({ spec }: Version, row: SubscriptionRow | undefined): string | undefined {
  const name = row?.plan ?? spec.defaultPlan;
  return name !== undefined && Object.hasOwn(spec.plans, name) ? name : undefined;
}

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Account, addGrant, type Grant, type Journal, PLAN_CREDIT_PREFIX } from "../accounts/index.js";
import { localMidnight } from "../calendar/index.js";
import { type CatalogHistory, whereKey } from "../catalog/index.js";
import { customerInstant, negotiatedOf } from "../cycles/index.js";
import {
  currencySchema,
  InvalidDocument,
  nameSchema,
  nonNegativeSchema,
  type Problem,
  positiveSchema,
  type WrittenTime,
  writtenTimeSchema,
} from "../documents/index.js";
import { filterSchema } from "../metering/index.js";
import { MeterlineError } from "../values/index.js";
import { walletCurrency, whereJson } from "./wallet.js";

const MAX_WHERE_LENGTH = 65_536;

export const grantRequestSchema = z.strictObject({
  id: nameSchema.refine((id) => !id.startsWith(PLAN_CREDIT_PREFIX), `must not start with ${PLAN_CREDIT_PREFIX}`),
  amount: positiveSchema,
  currency: currencySchema.nullish().describe("By default that of the customer's plan, else the catalog's"),
  paid: nonNegativeSchema.nullish().describe("What the customer paid for it. It changes no bill, and counts in margin"),
  invoice: z.boolean().nullish().describe("With true, `paid` is invoiced and taxed now"),
  start: writtenTimeSchema.nullish().describe("It pays for events from this time; by default for any earlier too"),
  expires: writtenTimeSchema.nullish().describe("It pays for events before this time"),
  priority: z.int32().nullish().describe("The lowest number pays first; 0 by default"),
  charges: z.array(nameSchema).min(1).max(1000).nullish().describe("It pays for these only; by default for all"),
  where: filterSchema
    .refine((where) => Object.keys(where).length > 0, "must name a property")
    .refine((where) => whereJson(where).length <= MAX_WHERE_LENGTH, `must be at most ${MAX_WHERE_LENGTH} characters`)
    .nullish()
    .describe("It pays only for the groups that match, of the charges whose `groupBy` has these properties"),
});

export type GrantRequest = z.output<typeof grantRequestSchema>;

/** Adds the grant, or returns the one that the same request added before. */
export function giveGrant(journal: Journal, account: Account, request: GrantRequest): Grant {
  const { catalogs, nowUs } = journal;
  const earlier = account.grants.find(({ id }) => id === request.id);
  const currency = request.currency ?? earlier?.currency ?? walletCurrency(catalogs, account, nowUs);
  if (currency === undefined) {
    const message = "is required: the customer has no plan, and the catalog names no currency";
    throw new InvalidDocument("invalidGrant", [{ path: ["currency"], message }]);
  }
  // A repeat means what the first request did, though the customer's time zone may have changed since.
  const instant = (time: WrittenTime | null | undefined, knownUs: number | null | undefined): number | null => {
    if (!time) return null;
    const isRepeat = time.isDate && typeof knownUs === "number" && isMidnightOf(time.us, knownUs, account);
    return isRepeat ? knownUs : customerInstant(account.subscriptions, time);
  };
  const [startUs, expiresUs] = [instant(request.start, earlier?.startUs), instant(request.expires, earlier?.expiresUs)];
  if ((expiresUs ?? Infinity) <= (startUs ?? -1)) {
    throw new InvalidDocument("invalidRequest", [{ path: ["expires"], message: "must be after start" }]);
  }
  const grant: Grant = {
    customer: account.customer,
    id: request.id,
    currency,
    amount: request.amount,
    paid: request.paid ?? null,
    startUs,
    expiresUs,
    priority: request.priority ?? 0,
    charges: request.charges ? [...new Set(request.charges)].sort() : null,
    where: request.where ?? null,
    revokedUs: earlier?.revokedUs ?? null,
    periodId: null,
    createdUs: earlier?.createdUs ?? nowUs,
    used: earlier?.used ?? 0n,
  };
  if (earlier) {
    const termsOf = (each: Grant): object => ({ ...each, where: whereKey(each.where ?? {}) });
    if (isDeepStrictEqual(termsOf(earlier), termsOf(grant))) return earlier;
    throw new MeterlineError("grantConflict", `The customer has a grant ${grant.id} with other terms`);
  }
  const problems = [...checkScope(catalogs, account, request)];
  if (problems.length > 0) throw new InvalidDocument("invalidGrant", problems);
  addGrant(journal, account, grant);
  return grant;
}

/** A misspelt charge or property would leave the grant with nothing to pay. */
export function* checkScope(
  catalogs: CatalogHistory,
  account: Account,
  { charges, where }: Partial<Pick<Grant, "charges" | "where">>,
): Generator<Problem> {
  const known = [
    ...catalogs.versions.flatMap(({ catalog }) => [...catalog.plans.values()].map(({ spec }) => spec.charges)),
    ...account.subscriptions.map((subscription) => negotiatedOf(subscription).overrides?.charges ?? {}),
  ].flatMap((specs) => Object.entries(specs));
  const keys = Object.keys(where ?? {});
  const covered = known.filter(([, { groupBy = [] }]) => keys.every((key) => groupBy.includes(key)));
  const grouping = `${keys.join(" and ")} in its groupBy`;
  if (!charges && where && covered.length === 0) yield { path: ["where"], message: `no charge has ${grouping}` };
  for (const [index, name] of (charges ?? []).entries()) {
    if (!known.some(([each]) => each === name)) {
      yield { path: ["charges", index], message: `no plan has the charge ${name}` };
    } else if (!covered.some(([each]) => each === name)) {
      yield { path: ["where"], message: `the charge ${name} does not have ${grouping}` };
    }
  }
}

function isMidnightOf(dateUs: number, us: number, { subscriptions }: Account): boolean {
  return us === dateUs || subscriptions.some(({ timezone }) => localMidnight(dateUs, timezone ?? "UTC") === us);
}

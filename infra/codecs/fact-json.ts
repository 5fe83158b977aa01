import { type Fact, PROCESSING_VERSION } from "../../domain/facts/fact.js";
import type { FactDraft, FactScope } from "../../domain/facts/fact-draft.js";
import { formatDecimal } from "../../domain/values/decimal.js";
import { formatInstant, formatOptionalInstant } from "../../domain/values/instant.js";

export type FactOrigin = Pick<Fact, "epoch" | "lane" | "tenantId" | "instanceId" | "environmentId" | "environmentKey">;

/** The members that a scope's facts share, with no braces. */
const sharedMembers = new WeakMap<FactScope, string>();

/** Returns a function that writes a `Fact` as one line of JSON. It is the hot path, so it builds no object. */
export function factWriter(origin: FactOrigin): (draft: FactDraft, sequence: number) => string {
  const { epoch, lane, tenantId, instanceId, environmentId, environmentKey } = origin;
  const fixed = membersOf({
    epoch,
    lane,
    tenantId,
    instanceId,
    environmentId,
    environmentKey,
    processingVersion: PROCESSING_VERSION,
  });
  return (draft, sequence) => {
    const { scope, cause, change, cumulative } = draft;
    const factId = `${epoch}-${lane}-${sequence}`;
    const ofEvent = cause
      ? `"rawEventId":${JSON.stringify(cause.event.id)},"idempotencyKey":"${cause.key}","offset":${cause.offset},` +
        `"eventCode":${JSON.stringify(cause.event.type)},"source":${JSON.stringify(cause.event.source)}`
      : `"rawEventId":null,"idempotencyKey":"${factId}","offset":null,"eventCode":null,"source":null`;
    // Most facts repeat a few numbers, and comparing two costs far less than printing one.
    const raw = formatDecimal(draft.raw);
    const derived = draft.derived === draft.raw ? raw : formatDecimal(draft.derived);
    const transformed = change.quantity === draft.raw ? raw : formatDecimal(change.quantity);
    const consumed = change.covered === draft.raw ? raw : formatDecimal(change.covered);
    const overflow = change.billable === draft.raw ? raw : formatDecimal(change.billable);
    const pricing = change.counted === change.billable ? overflow : formatDecimal(change.counted);
    const cost = formatDecimal(change.cost);
    const accrued = draft.wallet === 0n ? cost : formatDecimal(change.cost - draft.wallet);
    return (
      `{"factId":"${factId}","kind":"${draft.kind}","sequence":${sequence},${ofEvent},` +
      `"eventTime":"${formatInstant(cause ? cause.event.timeUs : scope.periodEndUs - 1)}",` +
      `"rawQuantity":"${raw}","derivedQuantity":"${derived}","transformedQuantity":"${transformed}",` +
      `"pricingQuantity":"${pricing}","cumulativeQuantity":"${formatDecimal(cumulative.quantity)}",` +
      `"quotaOutcome":"${draft.outcome}","quotaConsumed":"${consumed}","billableOverflow":"${overflow}",` +
      `"unitCost":"${formatDecimal(draft.unitCost)}","totalCost":"${cost}",` +
      `"cumulativeCost":"${formatDecimal(cumulative.cost)}","walletDebitAmount":"${formatDecimal(draft.wallet)}",` +
      `"accruedAmount":"${accrued}","creditAmount":"${formatDecimal(change.credit)}","sign":${draft.sign},` +
      `"replayed":${draft.replayed},"factCount":${draft.factCount},${fixed},${sharedMembersOf(scope)}}`
    );
  };
}

function sharedMembersOf(scope: FactScope): string {
  let members = sharedMembers.get(scope);
  if (members === undefined) {
    members = membersOf({
      externalCustomerId: scope.customer,
      customerId: scope.customerId,
      subscriptionId: scope.subscriptionId,
      planId: scope.planId,
      meterId: scope.meter,
      group: scope.group,
      periodId: scope.periodId,
      periodStart: formatInstant(scope.periodStartUs),
      periodEnd: formatInstant(scope.periodEndUs),
      invoiceId: scope.invoiceId,
      billedPeriodStart: formatInstant(scope.billedStartUs),
      lineId: scope.lineId,
      lineKind: scope.lineKind,
      priceFrom: formatOptionalInstant(scope.priceFromUs),
      chargeId: scope.charge,
      catalogVersion: scope.catalogVersion,
      currency: scope.currency,
      billingMode: scope.billingMode,
      revision: scope.revision,
    });
    sharedMembers.set(scope, members);
  }
  return members;
}

function membersOf(fields: Partial<Fact>): string {
  return JSON.stringify(fields).slice(1, -1);
}

import type { FactDraft, FactScope } from "../../domain/accounts/index.js";
import { type Fact, PROCESSING_VERSION } from "../../domain/facts/index.js";
import { formatInstant, formatOptionalInstant } from "../../domain/values/index.js";
import type { FactOrigin, FactPacker } from "./packed-facts.js";

export type Issuer = FactOrigin & Pick<Fact, "tenantId" | "instanceId" | "environmentKey">;

/** Gives a packer each part that drafts share, once. */
export class SharedParts {
  readonly #issuer: string;
  /** By scope, then by the other members. */
  readonly #numbers = new Map<FactScope, Map<string, number>>();
  #last: { readonly draft: FactDraft; readonly number: number } | undefined;

  constructor(
    private readonly packer: FactPacker,
    { epoch, lane, tenantId, instanceId, environmentId, environmentKey }: Issuer,
  ) {
    const processingVersion = PROCESSING_VERSION;
    this.#issuer = membersOf({ epoch, lane, tenantId, instanceId, environmentId, environmentKey, processingVersion });
  }

  numberOf(draft: FactDraft): number {
    const { kind, cause, sign, replayed, factCount, scope } = draft;
    if (this.#last && sharesWith(this.#last.draft, draft)) return this.#last.number;
    const [eventCode, source] = [cause?.event.type ?? null, cause?.event.source ?? null];
    const others = `"kind":"${kind}","eventCode":${JSON.stringify(eventCode)},"source":${JSON.stringify(source)},\
"sign":${sign},"replayed":${replayed},"factCount":${factCount}`;
    const ofScope = this.#numbers.get(scope) ?? new Map<string, number>();
    const number =
      ofScope.get(others) ??
      this.packer.share({ customer: scope.customer, members: `${others},${this.#issuer},${scopeMembers(scope)}}` });
    this.#numbers.set(scope, ofScope.set(others, number));
    this.#last = { draft, number };
    return number;
  }
}

function sharesWith(a: FactDraft, b: FactDraft): boolean {
  return (
    a.scope === b.scope &&
    a.kind === b.kind &&
    a.cause?.event.type === b.cause?.event.type &&
    a.cause?.event.source === b.cause?.event.source &&
    a.sign === b.sign &&
    a.replayed === b.replayed &&
    a.factCount === b.factCount
  );
}

const scopes = new WeakMap<FactScope, string>();

function scopeMembers(scope: FactScope): string {
  let members = scopes.get(scope);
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
    scopes.set(scope, members);
  }
  return members;
}

function membersOf(fields: Partial<Fact>): string {
  return JSON.stringify(fields).slice(1, -1);
}

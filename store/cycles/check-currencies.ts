import { sql } from "kysely";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import {
  type CustomerSubscription,
  MEMBERSHIPS,
  memberOf,
  type Subscriber,
  type Tenure,
  tenuresOf,
} from "../../domain/cycles/index.js";
import { grouped, LATEST_US, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadCommitments } from "../contracts/index.js";

interface Billed extends Pick<Tenure, "startUs" | "endUs"> {
  readonly customer: string;
  readonly payer: string;
  readonly currency: string;
}

/**
 * Throws where the changes would bill a customer in another currency than its payer's commitments at the time or, under
 * a payer with no plan, than the other members. `all` has the subscriptions as they are to be, the payers' too.
 */
export async function checkCurrencies(
  tx: Sql,
  catalogs: CatalogHistory,
  changes: readonly CustomerSubscription[],
  all: ReadonlyMap<string, Subscriber>,
): Promise<void> {
  const billed = [...new Set(changes.map(({ customer }) => customer))].flatMap((customer) =>
    billedTimes(all.get(customer) as Subscriber, catalogs),
  );
  const commitments = grouped(
    await loadCommitments(tx, [...new Set(billed.map(({ payer }) => payer))]),
    ({ customer }) => customer,
  );
  for (const { customer, payer, currency, startUs, endUs } of billed) {
    const other = commitments
      .get(payer)
      ?.find((each) => each.currency !== currency && each.startUs < endUs && startUs < each.endUs);
    if (other)
      refuse(
        `${customer} would be billed in ${currency} during the commitment ${other.id} of ${payer}, which is in ${other.currency}`,
      );
    if (payer === customer || tenuresOf(all.get(payer)?.subscriptions ?? []).length > 0) continue;
    const member = await builder(tx)
      .selectFrom("periods")
      .select(["customer", "currency"])
      .where("payer", "=", payer)
      .where(sql<boolean>`book = 0 and closed_at is null and not retired and subscription_id is not null`)
      .where("customer", "<>", customer)
      .where("currency", "<>", currency)
      .where("start_at", "<", instant(Math.min(endUs, LATEST_US)))
      .where("end_at", ">", instant(startUs))
      .limit(1)
      .executeTakeFirst();
    if (member)
      refuse(
        `An account tree has one currency: ${customer} is billed in ${currency} and ${member.customer} in ${member.currency}`,
      );
  }
}

/** Each subscription's time as the customer's own, and again for each tree that it is in meanwhile. */
function billedTimes({ customer, subscriptions }: Subscriber, catalogs: CatalogHistory): Billed[] {
  const payers = tenuresOf(subscriptions, MEMBERSHIPS).map((each) => ({
    ...each,
    payer: memberOf(each.subscription).payer,
  }));
  return tenuresOf(subscriptions).flatMap((own) => {
    const currency = catalogs.anyPlan(own.subscription.plan)?.currency;
    return [{ ...own, payer: customer }, ...payers].flatMap(({ payer, startUs: fromUs, endUs: toUs }) => {
      const [startUs, endUs] = [Math.max(fromUs, own.startUs), Math.min(toUs, own.endUs)];
      return currency !== undefined && startUs < endUs ? { customer, payer, currency, startUs, endUs } : [];
    });
  });
}

function refuse(message: string): never {
  throw new MeterlineError("currencyConflict", message);
}

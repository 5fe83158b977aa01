import type { JSX } from "preact";
import type { Subscription } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { figure } from "../format/numbers.js";
import { date, moment } from "../format/times.js";
import { linkTo } from "../route.js";
import { Amend, Cancel, ChangePlan, type Plans, Subscribe } from "../tasks/change-subscription.js";
import { hasOtherTerms, termsShown } from "../tasks/terms.js";
import { Badge } from "../ui/badge.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { type Column, Table } from "../ui/table.js";

const ENDED: readonly Column<Subscription>[] = [
  { head: "Plan", kind: "text", cell: ({ plan, addOn }) => (addOn ? `${plan} (add-on)` : plan) },
  { head: "From", cell: ({ start }) => moment(start) },
  { head: "Until", cell: ({ end }) => end && moment(end) },
];

export function SubscriptionsPanel({ customer }: { readonly customer: string }): JSX.Element {
  const query = useQuery("/customers/{id}/subscriptions", { path: { id: customer }, query: { limit: 1000 } }, LIVE_MS);
  const catalog = useQuery("/catalog", {});
  const specs = (catalog.data?.catalog.plans ?? {}) as Record<string, { displayName?: string }>;
  const plans: Plans = Object.entries(specs).map(([name, { displayName }]) => [
    name,
    displayName ? `${displayName} (${name})` : name,
  ]);
  const all = query.data?.data.toSorted((a, b) => Date.parse(a.start) - Date.parse(b.start)) ?? [];
  const standing = all.filter(({ status }) => status !== "ended");
  const ended = all.filter(({ status }) => status === "ended").reverse();
  // One that runs on with no end is changed, not subscribed to again.
  const runsOn = standing.some(({ addOn, end }) => !addOn && end === null);
  const hasMain = standing.some(({ addOn }) => !addOn);
  const actions = query.data && catalog.data && (
    <div class="actions">
      {hasMain && <Subscribe customer={customer} plans={plans} addOn />}
      {!runsOn && <Subscribe customer={customer} plans={plans} addOn={false} />}
    </div>
  );
  return (
    <Panel title="Subscriptions" actions={actions}>
      {catalog.error && <Loaded query={catalog}>{() => null}</Loaded>}
      <Loaded query={query}>
        {() => (
          <>
            {standing.length === 0 && <p class="placeholder">This customer has no subscription now.</p>}
            {standing.map((subscription) => (
              <Standing key={subscription.id} subscription={subscription} all={all} plans={plans} />
            ))}
            {ended.length > 0 && (
              <details>
                <summary>Earlier plans and terms</summary>
                <Table label="Earlier subscriptions" columns={ENDED} rows={ended} keyOf={({ id }) => id} />
              </details>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Standing({
  subscription,
  all,
  plans,
}: {
  readonly subscription: Subscription;
  readonly all: readonly Subscription[];
  readonly plans: Plans;
}): JSX.Element {
  const { plan, status, addOn, start, end, timezone, pending, replayJobId, overrides, discounts, markupPercent } =
    subscription;
  const { fee, discount, spendLimit, invoiceThreshold, trialEnd, quantity } = termsShown(subscription);
  return (
    <div class="entry">
      <div class="spread">
        <h3>
          {plan} <Badge status={status} /> {Boolean(addOn) && <span class="badge">Add-on</span>}
        </h3>
        <div class="actions">
          <ChangePlan subscription={subscription} plans={plans} />
          <Amend subscription={subscription} all={all} />
          <Cancel subscription={subscription} />
        </div>
      </div>
      <Fields
        of={{
          From: moment(start),
          Until: end && moment(end),
          "Time zone": timezone,
          Quantity: quantity && figure(quantity),
          "Negotiated fee": fee && figure(fee),
          Discount: discount && `${discount}%`,
          "Spend limit": spendLimit && figure(spendLimit),
          "Invoice threshold": invoiceThreshold && figure(invoiceThreshold),
          "Trial ends": trialEnd && date(trialEnd),
        }}
      />
      {hasOtherTerms(subscription) && (
        <details>
          <summary>All negotiated prices and discounts</summary>
          <pre>{JSON.stringify({ overrides, discounts, markupPercent }, null, 2)}</pre>
        </details>
      )}
      {pending && replayJobId && (
        <p class="notice info">
          <span>This takes effect once the usage since its start is rated again.</span>
          <a href={linkTo(["replays", replayJobId])}>See the progress</a>
        </p>
      )}
    </div>
  );
}

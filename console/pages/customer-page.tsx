import type { JSX } from "preact";
import { decimal } from "../../domain/values/decimal.js";
import type { ChargeUsage, Customer } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { amount, counted, figure, quantity } from "../format/numbers.js";
import { period } from "../format/times.js";
import { heldReason, pairs } from "../format/words.js";
import { linkTo } from "../route.js";
import { EditCustomer } from "../tasks/customer-details.js";
import { AddCharge } from "../tasks/customer-money.js";
import { EraseCustomer } from "../tasks/erase-customer.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { Stat } from "../ui/stat.js";
import { type Column, Table } from "../ui/table.js";
import { CommitmentsPanel, LevelsPanel, TreePanel } from "./contract-panels.js";
import { InvoiceList } from "./invoice-list.js";
import { PortalLinksPanel } from "./portal-links-panel.js";
import { SubscriptionsPanel } from "./subscriptions-panel.js";
import { WalletPanel } from "./wallet-panel.js";

export function CustomerPage({ id }: { readonly id: string }): JSX.Element {
  const query = useQuery("/customers/{id}", { path: { id } });
  const name = query.data?.name;
  const actions = query.data && (
    <>
      <a class="button" href={linkTo(["events"], { customer: id })}>
        Events
      </a>
      <a class="button" href={linkTo(["reconciliation"], { customer: id })}>
        Reconcile
      </a>
      <a class="button" href={linkTo(["audit"], { target: `customer:${id}` })}>
        Audit log
      </a>
      <EditCustomer customer={query.data} />
      <EraseCustomer id={id} />
    </>
  );
  return (
    <Page title={name || id} subtitle={name && id} parent={["Customers", linkTo(["customers"])]} actions={actions}>
      <Loaded query={query}>{(customer) => <Account customer={customer} />}</Loaded>
    </Page>
  );
}

function Account({ customer }: { readonly customer: Customer }): JSX.Element {
  const { id } = customer;
  const usage = useQuery("/customers/{id}/usage", { path: { id } }, LIVE_MS);
  const drafts = useQuery(
    "/invoices",
    { query: { customer: id, status: "draft", order: "newest", limit: 100 } },
    LIVE_MS,
  );
  const wallet = useQuery("/customers/{id}/wallet", { path: { id } }, LIVE_MS);
  const current = usage.data?.data[0];
  const bill = drafts.data?.data.find(
    ({ kind, periodStart, currency }) =>
      kind === "cycle" && periodStart === current?.periodStart && currency === current.currency,
  );
  return (
    <>
      <dl class="stats">
        <Stat
          label="Running bill"
          value={bill ? figure(bill.total) : "—"}
          unit={bill?.currency}
          note={
            bill ? (
              <>
                {bill.taxes.length > 0 && "Before tax. "}
                <a href={linkTo(["invoices", bill.id])}>Open the draft invoice</a>
              </>
            ) : (
              customer.parent !== null && "On its payer's invoice"
            )
          }
        />
        <Stat
          label="Usage this period"
          value={current ? amount(current.cost, current.currency) : "—"}
          unit={current?.currency}
          note="Before fees and credit"
        />
        <Stat
          label="Wallet"
          value={wallet.data?.currency ? amount(wallet.data.balance, wallet.data.currency) : "—"}
          unit={wallet.data?.currency}
          note={
            wallet.data &&
            counted(wallet.data.grants.filter(({ status }) => status === "active").length, "active grant")
          }
        />
        <Stat
          label="Plan"
          value={current?.plan ?? "—"}
          note={current && (current.subscriptionId ? "By subscription" : "The default plan")}
        />
      </dl>
      {bill?.held && (
        <p class="notice warn">The running bill will not be finalized by itself. {heldReason(bill.held)}</p>
      )}
      {drafts.error && (
        <p class="notice bad" role="alert">
          The running bill cannot be read. {drafts.error.message}
        </p>
      )}
      <SubscriptionsPanel customer={id} />
      <Panel title="Usage" note={current && period(current.periodStart, current.periodEnd)}>
        <Loaded query={usage}>
          {() => (
            <Table
              label="Usage against allowance"
              columns={usageColumns(current?.currency ?? "")}
              rows={current?.charges ?? []}
              keyOf={({ charge, group, from }) => JSON.stringify([charge, group, from])}
              empty={current ? "The plan meters nothing." : "No plan covers this customer now."}
            />
          )}
        </Loaded>
      </Panel>
      <LevelsPanel customer={id} />
      <CommitmentsPanel customer={id} />
      <Panel title="Invoices" actions={<AddCharge customer={id} currency={wallet.data?.currency} />}>
        <InvoiceList filters={{ customer: id }} limit={12} refreshMs={LIVE_MS} />
      </Panel>
      <WalletPanel customer={id} query={wallet} />
      <TreePanel customer={customer} />
      <PortalLinksPanel customer={id} />
    </>
  );
}

function usageColumns(currency: string): Column<ChargeUsage>[] {
  return [
    {
      head: "Charge",
      kind: "text",
      cell: ({ charge, group, from, to }) => (
        <>
          {charge} <span class="muted">{pairs(group)}</span>{" "}
          {from && to && <span class="muted">{period(from, to)}</span>}
        </>
      ),
    },
    { head: "Allowance", cell: (usage) => <Allowance usage={usage} /> },
    { head: "Used", kind: "figure", cell: (usage) => quantity(usage.quantity) },
    { head: "Billable", kind: "figure", cell: ({ billable }) => quantity(billable) },
    { head: `Cost, ${currency}`, kind: "figure", cell: ({ cost }) => amount(cost, currency) },
  ];
}

function Allowance({
  usage: { charge, quantity: own, allowance, allowanceTaken = "0", unlimited },
}: {
  readonly usage: ChargeUsage;
}): JSX.Element {
  if (unlimited || allowance === null || decimal(allowance) === 0n)
    return <span class="muted">{unlimited ? "Unlimited" : "None"}</span>;
  const used = decimal(allowanceTaken) + decimal(own);
  const percent = (used * 100n) / decimal(allowance);
  return (
    <span class="gauge">
      <progress
        class={used > decimal(allowance) ? "over" : undefined}
        max={100}
        value={Number(percent)}
        aria-label={`Allowance of ${charge} used`}
      />
      {figure(`${percent}`)}% of {quantity(allowance)}
    </span>
  );
}

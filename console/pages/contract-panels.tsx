import type { JSX } from "preact";
import type { Commitment, Customer } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { amount, figure, money, quantity } from "../format/numbers.js";
import { date, moment, period } from "../format/times.js";
import { sentence } from "../format/words.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { Table } from "../ui/table.js";
import { CustomerList } from "./customer-list.js";

// Most customers have none of these, so each panel shows only once it has something to say.

export function CommitmentsPanel({ customer }: { readonly customer: string }): JSX.Element | null {
  const query = useQuery("/customers/{id}/commitments", { path: { id: customer }, query: { limit: 1000 } }, LIVE_MS);
  if (!query.error && !query.data?.data.length) return null;
  return (
    <Panel title="Commitments">
      <Loaded query={query}>
        {({ data }) => data.toReversed().map((each) => <Term key={each.id} commitment={each} />)}
      </Loaded>
    </Panel>
  );
}

function Term({ commitment }: { readonly commitment: Commitment }): JSX.Element {
  const { id, type, status, start, end, currency, used, remaining, runsOutAt, charges, burnDown } = commitment;
  const ifAny = (value: string): string | false => Number(value) !== 0 && money(value, currency);
  return (
    <div class="entry">
      <h3>
        {id} <Badge status={status} />
      </h3>
      <progress class="wide" aria-label={`Used of ${id}`} value={Number(used)} max={Number(used) + Number(remaining)} />
      <Fields
        of={{
          Committed: money(commitment.amount, currency),
          Used: money(used, currency),
          Remaining: money(remaining, currency),
          Kind: sentence(type),
          Term: period(start, end),
          "Runs out": runsOutAt && `About ${date(runsOutAt)}`,
          "Only for": charges?.join(", "),
          "Rolled in": ifAny(commitment.rolledIn),
          Refunded: ifAny(commitment.refunded),
          "Rolled over": ifAny(commitment.rolledOver),
          Lapsed: ifAny(commitment.lapsed),
          "True-up": ifAny(commitment.trueUp),
        }}
      />
      {burnDown.length > 0 && (
        <details>
          <summary>Burn-down by cycle</summary>
          <Table
            label={`Burn-down of ${id}`}
            rows={burnDown.toReversed()}
            keyOf={(cycle) => cycle.start}
            columns={[
              { head: "Cycle from", cell: (cycle) => date(cycle.start) },
              { head: "Used", kind: "figure", cell: (cycle) => amount(cycle.used, currency) },
              { head: `Left, ${currency}`, kind: "figure", cell: (cycle) => amount(cycle.remaining, currency) },
            ]}
          />
        </details>
      )}
    </div>
  );
}

export function LevelsPanel({ customer }: { readonly customer: string }): JSX.Element | null {
  const query = useQuery("/customers/{id}/levels", { path: { id: customer } }, LIVE_MS);
  if (!query.error && !query.data?.data.length) return null;
  return (
    <Panel title="Seats and gauges" note="What is held now. The bill weighs each level by its time.">
      <Loaded query={query}>
        {({ data }) => (
          <Table
            label="Levels"
            rows={data}
            keyOf={({ meter }) => meter}
            columns={[
              { head: "Meter", kind: "text", cell: ({ meter }) => meter },
              { head: "Last set", cell: ({ since }) => since && moment(since) },
              { head: "Resources", kind: "figure", cell: ({ resources }) => figure(resources) },
              { head: "Level", kind: "figure", cell: ({ level }) => quantity(level) },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function TreePanel({ customer: { id, parent } }: { readonly customer: Customer }): JSX.Element | null {
  const below = useQuery("/customers", { query: { parent: id, limit: 1 } });
  const hasBelow = Boolean(below.error ?? below.data?.data.length);
  if (parent === null && !hasBelow) return null;
  return (
    <Panel
      title="Account tree"
      note={parent === null ? "This customer pays for all below it." : "The top of the tree pays for this customer."}
    >
      {parent !== null && <Ancestors id={parent} />}
      {hasBelow && <CustomerList label="Accounts below" query={{ parent: id }} empty="No account is below this one." />}
    </Panel>
  );
}

function Ancestors({ id }: { readonly id: string }): JSX.Element {
  return (
    <Loaded query={useQuery("/customers/{id}", { path: { id } })}>
      {({ name, parent }) => (
        <>
          {parent !== null && <Ancestors id={parent} />}
          <Fields
            of={{
              [parent === null ? "Payer" : "Through"]: (
                <>
                  <CustomerLink id={id} /> {name}
                </>
              ),
            }}
          />
        </>
      )}
    </Loaded>
  );
}

import type { JSX } from "preact";
import { type FieldChange, fieldChanges } from "../../domain/acts/field-changes.js";
import type { Schemas } from "../../sdk/client/index.js";
import { useQuery } from "../api/use-query.js";
import { counted } from "../format/numbers.js";
import { spanOfDays, time } from "../format/times.js";
import { type Filters, linkTo, search } from "../route.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Form, type Input } from "../ui/form.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { type Column, Table } from "../ui/table.js";

type Entry = Schemas["AuditEntry"];

const INPUTS: readonly Input[] = [
  { name: "target", label: "Customer or other id" },
  { name: "actor", label: "Who", hint: "A key's name" },
  { name: "action", label: "Action", hint: "Such as grant" },
  { name: "first", label: "First day", type: "date" },
  { name: "last", label: "Last day", type: "date" },
];

const SECTIONS: Readonly<Record<string, string>> = { customer: "customers", invoice: "invoices", replay: "replays" };

const COLUMNS: readonly Column<Entry>[] = [
  { head: "Time", cell: (entry) => time(entry.time) },
  { head: "Who", kind: "text", cell: ({ actor }) => actor },
  { head: "Action", cell: ({ action }) => action },
  { head: "Target", kind: "text", cell: ({ target }) => <Target target={target} /> },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
];

const NONE = <span class="muted">None</span>;
const FIELDS: readonly Column<FieldChange>[] = [
  { head: "Field", kind: "text", cell: ({ field }) => field },
  { head: "Before", kind: "text", cell: ({ before }) => before ?? NONE },
  { head: "After", kind: "text", cell: ({ after }) => after ?? NONE },
];

export function AuditPage({ filters }: { readonly filters: Filters }): JSX.Element {
  const { target, actor, action, first, last, cursor } = filters;
  const query = useQuery("/audit", { query: { target, actor, action, cursor, ...spanOfDays(first, last), limit: 25 } });
  return (
    <Page title="Audit log" subtitle="Who changed what, newest first.">
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Search" onSubmit={(values) => search(["audit"], values)} />
        <Loaded query={query} inputs={INPUTS}>
          {({ entries, next }) => (
            <>
              <Table
                label="Changes"
                columns={COLUMNS}
                rows={entries}
                keyOf={({ id }) => id}
                empty={Object.keys(filters).length > 0 ? "No change matches." : "Nothing has been changed yet."}
                opens={{ label: (entry) => `Details of ${entry.action}`, to: (entry) => <Changes entry={entry} /> }}
              />
              {(cursor || next) && (
                <nav class="pager" aria-label="Pages of Changes">
                  {cursor && <a href={linkTo(["audit"], { ...filters, cursor: undefined })}>Newest</a>}
                  {next && <a href={linkTo(["audit"], { ...filters, cursor: next })}>Older</a>}
                </nav>
              )}
            </>
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}

function Target({ target }: { readonly target: string }): JSX.Element {
  const [, kind = "", id = ""] = /^(\w+):(.*)$/s.exec(target) ?? [];
  const section = SECTIONS[kind];
  return section ? <a href={linkTo([section, id])}>{target}</a> : <span>{target}</span>;
}

function Changes({ entry: { changes, moreChanges } }: { readonly entry: Entry }): JSX.Element {
  return (
    <>
      {changes.map(({ target, customer, before, after }) => (
        <Panel
          key={`${target} ${customer}`}
          title={target}
          note={before === null ? "Created" : after === null ? "Removed" : "Changed"}
        >
          <Table
            label={`Fields of ${target}`}
            columns={FIELDS}
            rows={fieldChanges(before, after)}
            keyOf={({ field }) => field}
            empty="It has no details."
          />
        </Panel>
      ))}
      {moreChanges > 0 && (
        <p class="muted">And {counted(moreChanges, "more change")}. Search by customer to see them.</p>
      )}
    </>
  );
}

import type { JSX } from "preact";
import { type Filters, search } from "../route.js";
import { Form, type Input } from "../ui/form.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { InvoiceList } from "./invoice-list.js";

const INPUTS: readonly Input[] = [
  { name: "number", label: "Number" },
  { name: "customer", label: "Customer id" },
  { name: "status", label: "Status", options: ["draft", "final"] },
];

export function InvoicesPage({ filters }: { readonly filters: Filters }): JSX.Element {
  return (
    <Page title="Invoices" subtitle="Newest first. A draft also shows what closing would add.">
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Search" onSubmit={(values) => search(["invoices"], values)} />
        <InvoiceList filters={filters} inputs={INPUTS} />
      </Panel>
    </Page>
  );
}

import type { JSX } from "preact";
import { type Filters, search } from "../route.js";
import { CreateCustomer } from "../tasks/customer-details.js";
import { Form, type Input } from "../ui/form.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { CustomerList } from "./customer-list.js";

const INPUTS: readonly Input[] = [{ name: "search", field: "find", label: "Name or id" }];

export function CustomersPage({ filters }: { readonly filters: Filters }): JSX.Element {
  const find = filters.search?.trim();
  return (
    <Page title="Customers" subtitle={find ? "By id." : "Newest first."} actions={<CreateCustomer />}>
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Search" onSubmit={(values) => search(["customers"], values)} />
        <CustomerList
          label="Customers"
          query={find ? { find } : { order: "newest" }}
          inputs={INPUTS}
          empty={
            find
              ? "No id, and no word of a name, starts with that."
              : "There are no customers yet. One appears with its first event or subscription."
          }
        />
      </Panel>
    </Page>
  );
}

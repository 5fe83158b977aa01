import type { JSX } from "preact";
import type { Customer } from "../api/answers.js";
import { request } from "../api/request.js";
import { type Filters, linkTo } from "../route.js";
import { Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";

const ADDRESS = { line1: "Street", city: "City", postalCode: "Postal code", country: "Country code" };

const DETAILS: readonly TaskInput[] = [
  { name: "name", label: "Name" },
  { name: "parent", label: "Parent's id", help: "The top of an account tree pays for all in it." },
  { name: "legalName", field: "billing.legalName", label: "Legal name", help: "On invoices, in place of the name." },
  { name: "taxId", field: "billing.taxId", label: "Tax id" },
  ...Object.entries(ADDRESS).map(([name, label]) => ({ name, field: `billing.address.${name}`, label })),
];

/** With what the form does not show kept as it is. */
function billingOf(values: Filters, before: Customer["billing"] = {}): Customer["billing"] {
  const { legalName, taxId, line1, city, postalCode, country } = values;
  const address = { ...before.address, line1, city, postalCode, country };
  return { ...before, legalName, taxId, address: Object.values(address).some(Boolean) ? address : undefined };
}

export function CreateCustomer(): JSX.Element {
  return (
    <Task
      primary
      name="create"
      label="New customer"
      inputs={[
        {
          name: "id",
          label: "Customer id",
          required: true,
          wide: true,
          help: "As its events name it. It cannot be changed.",
        },
        ...DETAILS,
      ]}
      confirm="Create"
      act={async ({ id = "", name, parent, ...rest }) => {
        const params = { path: { id }, header: { "if-none-match": "*" } } as const;
        await request((client) =>
          client.put("/customers/{id}", { params, body: { name, parent, billing: billingOf(rest) as never } }),
        );
        return { said: `${name ?? id} is created.`, goTo: linkTo(["customers", id]) };
      }}
    />
  );
}

function detailsOf({ name, parent, billing: { legalName, taxId, address } }: Customer): Filters {
  return { name: name || undefined, parent: parent ?? undefined, legalName, taxId, ...address };
}

export function EditCustomer({ customer }: { readonly customer: Customer }): JSX.Element {
  const shown = detailsOf(customer);
  return (
    <Task
      name="edit"
      label="Edit"
      title="Edit the customer"
      inputs={DETAILS}
      initial={shown}
      confirm="Save"
      act={async (values) => {
        const params = { path: { id: customer.id } };
        const edited = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== shown[name]));
        await request(async (client) => {
          // A PUT replaces every field, and others may have changed some since the page was read.
          const latest = await client.get("/customers/{id}", { params });
          const { metadata, enforcement, billing } = latest;
          const { name, parent = null, ...rest } = { ...detailsOf(latest), ...edited };
          const moved = parent === latest.parent ? {} : { parent };
          await client.put("/customers/{id}", {
            params,
            body: { name, metadata, enforcement, billing: billingOf(rest, billing) as never, ...moved },
          });
        });
        return { said: "The details are saved." };
      }}
    />
  );
}

import type { JSX } from "preact";
import { request } from "../api/request.js";
import { money } from "../format/numbers.js";
import { linkTo } from "../route.js";
import { Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";
import { useClaim } from "./use-claim.js";

interface CustomerProps {
  readonly customer: string;
  /** Where the customer has one. Without it the API takes the catalog's. */
  readonly currency: string | null | undefined;
}

function amountInput(currency: CustomerProps["currency"]): TaskInput {
  return { name: "amount", label: currency ? `Amount, ${currency}` : "Amount", type: "decimal", required: true };
}

interface GrantProps extends CustomerProps {
  /** The names of its grants. */
  readonly taken: readonly string[];
}

export function GrantCredit({ customer, currency, taken }: GrantProps): JSX.Element {
  const claim = useClaim(taken);
  return (
    <Task
      name="grant"
      label="Grant credit"
      inputs={[
        amountInput(currency),
        { name: "name", field: "id", label: "Name", help: "Such as outage-june. Each grant has its own." },
        { name: "expires", label: "Expires", type: "date", help: "As this day begins. Never if left empty." },
        { name: "paid", label: "Price", type: "decimal", help: "It is invoiced now. Free if left empty." },
      ]}
      confirm="Grant"
      act={async ({ amount = "", name, expires, paid }, id) => {
        if (name !== undefined && !claim(name, id))
          throw new Error(`The customer already has a grant named ${name}. A further one needs another Name.`);
        const body = {
          id: name ?? `credit-${id.slice(0, 8)}`,
          amount,
          currency,
          expires,
          paid,
          invoice: Number(paid) > 0,
        };
        const grant = await request((client) =>
          client.post("/customers/{id}/grants", { params: { path: { id: customer } }, body }),
        );
        return { said: `The grant ${grant.id} of ${money(grant.amount, grant.currency)} is in the wallet.` };
      }}
    >
      <p>Credit pays for usage in open and later cycles. It does not pay fees.</p>
    </Task>
  );
}

export function AddCharge({ customer, currency }: CustomerProps): JSX.Element {
  return (
    <Task
      name="charge"
      label="Add a charge"
      title="Add a one-off charge"
      inputs={[
        { name: "description", label: "Description", required: true, wide: true, help: "As the invoice shows it." },
        { ...amountInput(currency), help: "Before tax." },
        {
          name: "invoice",
          label: "Bill it",
          choices: [
            ["next", "On the next invoice"],
            ["now", "Now, on an invoice of its own"],
          ],
        },
      ]}
      confirm="Add the charge"
      act={async ({ amount = "", description = "", invoice }, id) => {
        const body = { id, amount, currency, description, invoice: invoice as "next" | "now" };
        const charge = await request((client) =>
          client.post("/customers/{id}/charges", { params: { path: { id: customer } }, body }),
        );
        const goTo = charge.invoiceId === null ? undefined : linkTo(["invoices", charge.invoiceId]);
        return { said: `${money(charge.amount, charge.currency)} is charged.`, goTo };
      }}
    />
  );
}

import type { JSX } from "preact";
import { request } from "../api/request.js";
import { time } from "../format/times.js";
import { Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";

const LIFE: TaskInput = {
  name: "expiresIn",
  label: "Valid for",
  choices: [
    ["PT1H", "An hour"],
    ["P1D", "A day"],
    ["P7D", "A week"],
    ["P30D", "30 days"],
  ],
};

export function PortalLink({ customer }: { readonly customer: string }): JSX.Element {
  return (
    <Task
      name="portal"
      label="Portal link"
      title="Link to the customer's portal"
      inputs={[LIFE]}
      confirm="Make the link"
      act={async ({ expiresIn = "PT1H" }) => {
        const options = { params: { path: { id: customer } }, body: { expiresIn, dimensions: [] } };
        const { url, expiresAt } = await request((client) => client.post("/customers/{id}/portal-links", options));
        const shown = (
          <>
            <p>Copy it now, since it cannot be shown again. It works until {time(expiresAt)} UTC.</p>
            <input readOnly aria-label="Link" value={url} onFocus={(event) => event.currentTarget.select()} />
            <a href={url} target="_blank" rel="noreferrer">
              Open the portal
            </a>
          </>
        );
        return { shown };
      }}
    >
      <p>Whoever has the link sees the usage and invoices of this customer, and of the accounts below it.</p>
    </Task>
  );
}

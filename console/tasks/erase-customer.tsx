import type { JSX } from "preact";
import { request } from "../api/request.js";
import { Task } from "../ui/task.js";

export function EraseCustomer({ id }: { readonly id: string }): JSX.Element {
  return (
    <Task
      name="erase"
      label="Erase"
      title="Erase the customer's data"
      inputs={[{ name: "typed", label: "Customer id", required: true, wide: true, help: `Type ${id} to confirm.` }]}
      confirm="Erase for good"
      act={async ({ typed }) => {
        if (typed !== id.trim()) throw new Error("That is not this customer's id.");
        const { finished } = await request((client) =>
          client.post("/customers/{id}/erase", { params: { path: { id } } }),
        );
        return { said: finished ? "The data is erased." : "The erasure has begun, and finishes by itself." };
      }}
    >
      <p>
        This removes its name, its metadata and its events' properties, and cannot be undone. Final invoices and billing
        details stay, and closed cycles can no longer be replayed.
      </p>
    </Task>
  );
}

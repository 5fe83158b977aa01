import type { JSX } from "preact";
import type { StoredEvent } from "../api/answers.js";
import { request } from "../api/request.js";
import { counted } from "../format/numbers.js";
import { spanOfDays } from "../format/times.js";
import { type Filters, linkTo } from "../route.js";
import { type Outcome, Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";

const REASON: TaskInput = { name: "reason", label: "Reason", wide: true, help: "It is kept with each event." };
const NEXT_STEP = "No bill changes yet. The next page shows what this takes off, and asks you to confirm.";

const BY: TaskInput = {
  name: "by",
  label: "Find them by",
  wide: true,
  choices: [
    ["filter", "A filter"],
    ["ids", "Their ids"],
  ],
};
const BY_FILTER: readonly TaskInput[] = [
  { name: "from", label: "From, UTC", type: "datetime-local", required: true },
  { name: "to", label: "Until, UTC", type: "datetime-local", required: true },
  { name: "customer", label: "Customer id" },
  { name: "type", label: "Type" },
  { name: "property", field: "where", label: "Property", help: "Such as apiKey. Give this or a customer." },
  { name: "value", label: "Value" },
  { name: "source", label: "Source" },
];
const BY_IDS: readonly TaskInput[] = [
  { name: "customer", label: "Customer id", required: true },
  { name: "type", label: "Type", required: true },
  { name: "ids", field: "events", label: "Event ids", type: "lines", required: true, help: "One on each line." },
  { name: "source", label: "Source", help: "If the events have one." },
];

/** `property` and `value` as the API's `where`. */
export function whereOf({ property, value = "" }: Filters): Record<string, string> | undefined {
  return property ? { [property]: value } : undefined;
}

async function tryVoid(selection: object, reason: string | undefined): Promise<Outcome> {
  const { jobId } = await request((client) =>
    client.post("/events/void", { body: { ...selection, reason, dryRun: true } }),
  );
  return { goTo: linkTo(["events", jobId]) };
}

export function VoidPicked({ events }: { readonly events: readonly StoredEvent[] }): JSX.Element {
  const identities = events.map(({ customer, source, type, id }) => ({ customer, source, type, id }));
  return (
    <Task
      primary
      name="void-picked"
      label={`Void ${counted(events.length, "event")}`}
      inputs={[REASON]}
      confirm="Preview"
      act={({ reason }) => tryVoid({ events: identities }, reason)}
    >
      <p>{NEXT_STEP}</p>
    </Task>
  );
}

function selectionOf(values: Filters): object {
  const { by, ids = "", customer, type, source, from, to, property, value } = values;
  if (by === "ids") return { events: ids.split(/\s*\n\s*/).map((id) => ({ customer, type, source, id })) };
  if (!property !== !value) throw new Error("Give both Property and Value, or neither.");
  if (!customer && !property) throw new Error("Give a Customer id, or a Property and its Value.");
  return { customer, type, source, from: `${from}Z`, to: `${to}Z`, where: whereOf(values) };
}

/** It starts from the list's filters. */
export function VoidByFilter({ filters }: { readonly filters: Filters }): JSX.Element {
  const { customer, type, source, property, value, id } = filters;
  const { from, to } = spanOfDays(filters.first, filters.last);
  return (
    <Task
      name="void"
      label="Void by filter"
      title="Void events"
      inputs={({ by }) => [BY, ...(by === "ids" ? BY_IDS : BY_FILTER), REASON]}
      initial={{
        by: id ? "ids" : "filter",
        ids: id,
        customer,
        type,
        source,
        property,
        value,
        from: from?.slice(0, 16),
        to: to?.slice(0, 16),
      }}
      confirm="Preview"
      act={async (values) => tryVoid(selectionOf(values), values.reason)}
    >
      <p>{NEXT_STEP}</p>
      {(filters.status || filters.reason) && (
        <p class="notice warn">
          This takes events of every verdict and reason, so it may take more than the list shows.
        </p>
      )}
    </Task>
  );
}

import type { JSX } from "preact";
import type { StoredEvent } from "../api/answers.js";
import { request } from "../api/request.js";
import { payloadText } from "../format/words.js";
import { linkTo } from "../route.js";
import { Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";

interface EventProps {
  readonly event: StoredEvent;
}

function textOf({ id, customer, type, source, time, quantity, properties, payloadBase64 }: StoredEvent): string {
  if (payloadBase64 !== null) return payloadText(payloadBase64);
  return JSON.stringify(
    { id, customer, type, source: source || undefined, time, quantity: quantity ?? undefined, properties },
    null,
    2,
  );
}

/** A rejected record claims no identity, so the mended one is billed once however often it is sent. */
export function ResendEvent({ event }: EventProps): JSX.Element {
  return (
    <Task
      name={`resend-${event.partition}-${event.offset}`}
      label="Mend and resend"
      inputs={[
        {
          name: "text",
          label: "Event, as JSON",
          type: "code",
          required: true,
          help: `With no time it counts from now. This one arrived at ${event.arrivedAt}.`,
        },
      ]}
      initial={{ text: textOf(event) }}
      confirm="Send"
      act={async ({ text = "" }) => {
        // As it was typed, since parsing would round a long number.
        const { accepted, errors } = await request((client) =>
          client.post("/events", { body: text as never, bodySerializer: () => text }),
        );
        if (errors[0]) throw new Error(`${accepted} accepted, and ${errors.length} rejected: ${errors[0].message}`);
        return { said: "It is sent, and is being rated." };
      }}
    >
      <p class="notice warn">{event.message}</p>
      {event.reason === "conflict" && (
        <p>Another event has this id. If both are to be billed, give this one a new id.</p>
      )}
    </Task>
  );
}

const PRICES: TaskInput = {
  name: "prices",
  label: "Rate it under",
  wide: true,
  choices: [
    ["current", "The catalog in effect, for the whole cycle"],
    ["kept", "The prices that the cycle has"],
  ],
};

/** Sending an unrated event again would only repeat it, so this starts a replay. */
export function RateAgain({ event: { partition, offset, customer, time, reason } }: EventProps): JSX.Element {
  const lacksPrice = ["noCatalog", "noMeter", "noCharge"].includes(reason ?? "");
  return (
    <Task
      name={`rate-${partition}-${offset}`}
      label="Rate again"
      title="Rate this event's cycle again"
      inputs={[PRICES]}
      initial={{ prices: lacksPrice ? "current" : "kept" }}
      confirm="Preview"
      act={({ prices }) =>
        request(async (client) => {
          const catalogVersion = prices === "current" ? (await client.get("/catalog")).version : undefined;
          const body = {
            customer,
            from: time,
            to: new Date(Date.parse(time) + 1).toISOString(),
            catalogVersion,
            dryRun: true,
          };
          return { goTo: linkTo(["replays", (await client.post("/replay", { body })).jobId]) };
        })
      }
    >
      <p>
        First mend the cause: subscribe the customer, or add the meter or charge to the catalog. No bill changes until
        you promote the replay on the next page.
      </p>
    </Task>
  );
}

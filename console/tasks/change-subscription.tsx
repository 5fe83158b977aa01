import type { ComponentChildren, JSX } from "preact";
import type { Client } from "../../sdk/client/index.js";
import type { Invoice, Subscription } from "../api/answers.js";
import { request } from "../api/request.js";
import { counted } from "../format/numbers.js";
import { moment } from "../format/times.js";
import type { Filters } from "../route.js";
import { type Outcome, Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";
import { changeTime, checkAmendedDay } from "./change-time.js";
import { InvoicePreview } from "./invoice-preview.js";
import { hasOtherTerms, QUANTITY, TERMS, termsChanged, termsShown } from "./terms.js";

/** By name, the label of each plan in the catalog. */
export type Plans = readonly (readonly [name: string, label: string])[];

type Send = (client: Client, values: Filters, dryRun: boolean) => Promise<unknown>;
type Changed = Subscription & { readonly dropped: readonly unknown[] };

interface Steps {
  preview(values: Filters): Promise<ComponentChildren>;
  act(values: Filters): Promise<Outcome>;
}

/** The preview and the change are one request, but for `dryRun`. */
function steps(customer: string, send: Send, say: (changed: Changed) => string): Steps {
  return {
    preview: (values) =>
      request(async (client) => {
        const { invoices } = (await send(client, values, true)) as { invoices: Invoice[] };
        const query = { customer: invoices[0]?.customer ?? customer, status: "draft", order: "newest" } as const;
        return (
          <InvoicePreview invoices={invoices} drafts={(await client.get("/invoices", { params: { query } })).data} />
        );
      }),
    async act(values): Promise<Outcome> {
      const changed = (await request((client) => send(client, values, false))) as Changed;
      const dropped =
        changed.dropped.length > 0 ? ` It drops ${counted(changed.dropped.length, "scheduled change")}.` : "";
      const pending = changed.pending ? " It takes effect once the usage since then is rated again." : "";
      return { said: say(changed) + dropped + pending };
    },
  };
}

function dayInput(name: string, label: string, zone: string, otherwise = "Now"): TaskInput {
  return { name, label, type: "date", help: `Midnight in ${zone}. ${otherwise} if left empty.` };
}

function fromInput({ status, timezone }: Subscription): TaskInput {
  return dayInput("at", "From", timezone, status === "scheduled" ? "Its scheduled start" : "Now");
}

function planInput(label: string, plans: Plans): TaskInput {
  return { name: "plan", label, required: true, choices: [["", "Choose a plan"], ...plans] };
}

interface SubscribeProps {
  readonly customer: string;
  readonly plans: Plans;
  /** Beside the main subscription that the customer has. */
  readonly addOn: boolean;
}

export function Subscribe({ customer, plans, addOn }: SubscribeProps): JSX.Element {
  const send: Send = (client, values, dryRun) => {
    const { plan = "", start, end, timezone } = values;
    const body = { plan, start, end, timezone, ...termsChanged(values), ...(addOn && { addOn }), dryRun };
    return client.post("/customers/{id}/subscriptions", { params: { path: { id: customer } }, body });
  };
  const timezone = {
    name: "timezone",
    label: "Time zone",
    help: "Such as Europe/Paris. UTC for a new customer if left empty.",
  };
  return (
    <Task
      primary={!addOn}
      name={addOn ? "add-on" : "subscribe"}
      label={addOn ? "Add an add-on" : "Subscribe"}
      inputs={[
        planInput("Plan", plans),
        addOn ? QUANTITY : timezone,
        dayInput("start", "Starts", "the customer's time zone"),
        { name: "end", label: "Ends", type: "date", help: "Never if left empty." },
        ...(addOn ? TERMS.slice(0, 2) : TERMS),
      ]}
      confirm="Confirm"
      {...steps(customer, send, ({ plan, start }) => `Subscribed to ${plan} from ${moment(start)}.`)}
    />
  );
}

function patch(client: Client, { id }: Subscription, body: object): Promise<unknown> {
  return client.patch("/subscriptions/{id}", { params: { path: { id } }, body });
}

export function ChangePlan({
  subscription,
  plans,
}: {
  readonly subscription: Subscription;
  readonly plans: Plans;
}): JSX.Element {
  const { id, customer, overrides } = subscription;
  const send: Send = (client, { plan, at }, dryRun) =>
    patch(client, subscription, {
      plan,
      at: changeTime(subscription, at),
      dryRun,
      ...(overrides !== undefined && { overrides: null }),
    });
  return (
    <Task
      name={`plan-${id}`}
      label="Change plan"
      title={`Upgrade or downgrade from ${subscription.plan}`}
      inputs={[
        planInput(
          "New plan",
          plans.filter(([name]) => name !== subscription.plan),
        ),
        fromInput(subscription),
      ]}
      confirm="Confirm"
      {...steps(customer, send, ({ plan, start }) => `The plan is ${plan} from ${moment(start)}.`)}
    >
      <p>Each plan is billed for its part of the cycle. Changes that are scheduled for later are dropped.</p>
      {overrides !== undefined && (
        <p class="notice warn">The fee and prices that were negotiated for {subscription.plan} end with it.</p>
      )}
    </Task>
  );
}

interface AmendProps {
  readonly subscription: Subscription;
  /** The customer's subscriptions. */
  readonly all: readonly Subscription[];
}

export function Amend({ subscription, all }: AmendProps): JSX.Element {
  const { id, customer, plan, addOn } = subscription;
  const send: Send = (client, values, dryRun) => {
    const changed = termsChanged(values, subscription);
    if (Object.keys(changed).length === 0) throw new Error("Change at least one of the terms.");
    if (values.at) checkAmendedDay(subscription, all, values.at);
    return patch(client, subscription, { ...changed, at: changeTime(subscription, values.at), dryRun });
  };
  return (
    <Task
      name={`amend-${id}`}
      label="Amend"
      title={`Amend the terms of ${plan}`}
      inputs={[...(addOn ? [QUANTITY, ...TERMS.slice(0, 2)] : TERMS), fromInput(subscription)]}
      initial={termsShown(subscription)}
      confirm="Confirm"
      {...steps(customer, send, ({ start }) => `The new terms hold from ${moment(start)}.`)}
    >
      {hasOtherTerms(subscription) && <p>Its other negotiated terms stay as they are.</p>}
    </Task>
  );
}

const WHEN: TaskInput = {
  name: "when",
  label: "When",
  choices: [
    ["periodEnd", "At the end of the cycle"],
    ["now", "Now"],
    ["day", "On a date"],
  ],
};

export function Cancel({ subscription }: { readonly subscription: Subscription }): JSX.Element {
  const { id, customer, plan, addOn, status, timezone } = subscription;
  const day: TaskInput = {
    name: "at",
    label: "Date",
    type: "date",
    required: true,
    help: `It ends as this day begins in ${timezone}.`,
  };
  const send: Send = (client, { when, at }, dryRun) =>
    client.post("/subscriptions/{id}/cancel", {
      params: { path: { id } },
      body: { at, atPeriodEnd: when === "periodEnd", dryRun },
    });
  return (
    <Task
      name={`cancel-${id}`}
      label="Cancel"
      title={`Cancel ${plan}`}
      inputs={({ when }) => (when === "day" ? [WHEN, day] : [WHEN])}
      confirm="Cancel the subscription"
      {...steps(customer, send, ({ start, end }) => `The subscription ends on ${moment(end ?? start)}.`)}
    >
      <p>Changes that are scheduled for later are dropped{addOn ? "" : ", and add-ons end with it"}.</p>
      {status === "scheduled" && (
        <p class="notice warn">
          If this is a change to a running subscription, that ends too. To withdraw only the change, use Change plan or
          Amend.
        </p>
      )}
    </Task>
  );
}

import fc from "fast-check";
import type { JsonObject } from "../../domain/values/index.js";
import { putCustomer } from "../../store/accounts/index.js";
import { type Intent, makeChange, subscriptionsOf, toAmend, toCancel } from "../../store/cycles/index.js";
import { queueJob } from "../../store/replay/index.js";
import { maybe } from "../model/arbitraries.js";
import { microsOf } from "../model/calendar.js";
import { LAST } from "./agreed.js";
import type { OpenBooks } from "./books.js";
import { type Contract, contracts, fitForContracts, TERMS_END } from "./contracts.js";
import { type Delivery, deliveries, play } from "./play.js";
import { Signed } from "./signed.js";
import { amendment, instant, type Story, stories } from "./stories.js";

/** A backdated change, to `acme` or to its first member. With no `fields` it cancels. */
export interface Backdated {
  readonly at: string;
  readonly fields?: Record<string, unknown>;
  readonly ofMember?: boolean;
}

/** `pick` chooses among the invoices or the events that there are. */
type Step = Backdated & { readonly act: keyof typeof ACTS; readonly pick: number };

/** A story under a contract, and what happens once its invoices begin to be finalized. */
export interface Saga {
  readonly story: Story;
  readonly contract: Contract;
  readonly delivery: Delivery;
  /** So many of the story's events wait for the steps. */
  readonly late: number;
  readonly steps: readonly Step[];
  /** The last invoices are finalized from the latest back. */
  readonly backwards?: boolean;
}

const END = "2025-04-03T00:00:00Z";
const among = <Each>(all: readonly Each[], pick: number): Each | undefined => all[pick % all.length];

const ACTS = {
  async finalize(signed: Signed, { pick }) {
    const open = (await signed.openPeriods()).filter(({ startUs }) => startUs < microsOf(LAST));
    // Which is picked does not depend on the threshold.
    const period = among(
      open.filter(({ kind, retired }) => (kind === "cycle" ? !retired : kind !== "threshold")),
      pick,
    );
    if (period) await signed.finalize(period);
  },
  finalizeThresholds: (signed: Signed) => signed.finalizeAll(({ kind }) => kind === "threshold"),
  finalizeEnded: (signed: Signed, { at }) => signed.finalizeAll(({ startUs }) => startUs <= microsOf(at)),
  sendLate: (signed: Signed, _, waiting: object[]) => signed.send(waiting.splice(0, 3), 1),
  async void({ books, sent, voided }: Signed, { pick }) {
    const voids = sent
      .filter((_, index) => index % 4 === pick % 4)
      .map(({ customer, type, id }) => ({ customer, type, id, source: "" }));
    voided.push(...voids);
    if (voids.length > 0) await books.transact(({ clock }, tx) => queueJob(tx, { voids }, null, clock.nowUs()));
  },
  async credit(signed: Signed, { pick, at }) {
    const finals = await signed.books.cluster.engine.query<{ id: string }>(
      "select id from invoices where (document->>'total')::numeric > 0 order by number",
    );
    const invoice = among(finals, pick);
    if (invoice) await signed.credit(invoice.id, { id: `${pick} ${at}`, amount: pick % 2 ? 2 : undefined });
  },
  async change(signed: Signed, change) {
    const intent = await intentOf(signed, change);
    if (intent) await make(signed, intent);
  },
  leave: ({ books }: Signed) => books.run((runtime) => putCustomer(runtime, "member0", {}, null)),
} satisfies Record<string, (signed: Signed, step: Backdated & { pick: number }, waiting: object[]) => Promise<unknown>>;

const backdatedFields = {
  at: instant,
  fields: fc.option(amendment, { nil: undefined, freq: 3 }),
  ofMember: maybe(fc.boolean(), 2),
};
export const backdated: fc.Arbitrary<Backdated> = fc.record(backdatedFields);

const acts = fc.constantFrom<Step["act"]>(
  ...(Object.keys(ACTS) as Step["act"][]),
  "finalize",
  "finalizeEnded",
  "credit",
  "change",
);

export const sagas: fc.Arbitrary<Saga> = fc.record({
  story: stories.map(fitForContracts),
  contract: contracts,
  delivery: deliveries.map((delivery) => ({ ...delivery, batchSize: 1000 })),
  late: fc.nat(6),
  steps: fc.array(fc.record({ ...backdatedFields, act: acts, pick: fc.nat(59) }), { minLength: 3, maxLength: 8 }),
  backwards: fc.boolean(),
});

/** Undefined where no main subscription is in force at its time. */
export async function intentOf({ books }: Signed, { at, fields, ofMember }: Backdated): Promise<Intent | undefined> {
  const all = await books.run((runtime) => subscriptionsOf(runtime, ofMember ? "member0" : "acme"));
  const atUs = microsOf(at);
  const target = all.findLast(
    ({ start, end, addOn }) => !addOn && microsOf(start) <= atUs && (!end || atUs < microsOf(end)),
  );
  if (target === undefined) return undefined;
  return fields
    ? toAmend(target.id, { at, ...fields } as JsonObject)
    : toCancel(target.id, { us: atUs, isDate: false });
}

/** Undefined where it is refused. */
export const make = ({ books }: Signed, intent: Intent) =>
  books.attempt((runtime) => runtime.db.transaction((tx) => makeChange(runtime, tx, intent)));

/** Plays the story and the steps. All its events have arrived by the end. */
export async function live(open: OpenBooks, { story, contract, delivery, late = 0, steps }: Saga): Promise<Signed> {
  const signed = (await play(
    Signed.under(contract, open),
    { ...story, events: story.events.slice(late) },
    delivery,
  )) as Signed;
  const waiting = story.events.slice(0, late);
  await signed.enterOneOffs();
  for (const step of steps) await ACTS[step.act](signed, step, waiting);
  await signed.send(waiting, 1);
  return signed;
}

/** Ends the subscription, lets every term pass, and finalizes all that there is. */
export async function windUp(signed: Signed, { backwards }: Pick<Saga, "backwards">): Promise<void> {
  await ACTS.change(signed, { at: END, pick: 0 });
  signed.moveTo(microsOf(TERMS_END));
  await signed.finalizeAll(
    () => true,
    (open) => open.at(backwards ? -1 : 0),
  );
}

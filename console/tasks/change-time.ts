// The API changes whichever plan is in force at `at`. These keep a change to the row whose button was pressed.
import type { Subscription } from "../api/answers.js";
import { moment } from "../format/times.js";

/** Undefined is now. */
export function changeTime({ status, start }: Subscription, day: string | undefined): string | undefined {
  return day ?? (status === "scheduled" ? start : undefined);
}

/** Refuses a day whose midnight is under another plan or later terms. `all` is the customer's subscriptions. */
export function checkAmendedDay(subscription: Subscription, all: readonly Subscription[], day: string): void {
  const { plan, end, timezone: timeZone } = subscription;
  const dayBefore = (instant: string): string =>
    new Date(Date.parse(instant) - 1).toLocaleDateString("sv", { timeZone });
  const since = planStart(subscription, all);
  if (day <= dayBefore(since)) throw new Error(`From must not be before ${moment(since)} UTC, when ${plan} begins.`);
  if (end !== null && day > dayBefore(end))
    throw new Error(`From must be before ${moment(end)} UTC, when these terms end.`);
}

function planStart({ plan, addOn, start }: Subscription, all: readonly Subscription[]): string {
  const earlier = all.find(
    (other) => other.plan === plan && !other.addOn === !addOn && other.end === start && other.start !== start,
  );
  return earlier ? planStart(earlier, all) : start;
}

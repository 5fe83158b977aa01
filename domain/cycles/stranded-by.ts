import { isDeepStrictEqual } from "node:util";
import { type Catalog, checkNegotiated } from "../catalog/index.js";
import { formatPath, type Problem } from "../documents/index.js";
import { byKey, grouped } from "../values/index.js";
import { type CustomerSubscription, everRuns, isOfPlan, lineageOf, negotiatedOf } from "./subscription.js";

/**
 * What a catalog would break of the subscriptions that run or may yet. `stored` is in order of creation. A discount
 * that lies idle under the `previous` catalog, after a change of plan, is not broken by this one.
 */
export function strandedBy(
  catalog: Catalog,
  stored: readonly CustomerSubscription[],
  nowUs: number,
  previous?: Catalog,
): Problem[] {
  const planned = stored.filter(({ subscription }) => isOfPlan(subscription));
  const byCustomer = [
    ...grouped(planned, ({ customer, subscription }) => `${customer}\0${lineageOf(subscription)}`),
  ].sort(byKey);
  const running = byCustomer.flatMap(([, own]) => mayStillRun(own, nowUs));
  const alike = grouped(running, ({ subscription: { plan, negotiated } }) => JSON.stringify([plan, negotiated]));
  return [...alike.values()].flatMap(([first]) => {
    const { customer, subscription } = first as CustomerSubscription;
    const name = subscription.plan;
    const [path, plan] = [["plans", name], catalog.plans.get(name)];
    if (!plan) return { path, message: `cannot be removed while ${customer} subscribes to it` };
    const [negotiated, earlier] = [negotiatedOf(subscription), previous?.plans.get(name)];
    const known = earlier ? [...checkNegotiated(earlier, negotiated, previous as Catalog, [])] : [];
    const isNew = (fault: Problem): boolean => !known.some((each) => isDeepStrictEqual(each, fault));
    return [...checkNegotiated(plan, negotiated, catalog, [])].filter(isNew).map((fault) => ({
      path,
      message: `breaks the subscription of ${customer}: ${formatPath(fault.path)}: ${fault.message}`,
    }));
  });
}

/** One that a scheduled subscription would end is among them, since that one may be cancelled. */
function mayStillRun(own: readonly CustomerSubscription[], nowUs: number): CustomerSubscription[] {
  const byStart = own.filter(({ subscription }) => everRuns(subscription));
  byStart.sort((a, b) => a.subscription.startUs - b.subscription.startUs);
  const begunLast = byStart.findLastIndex(({ subscription }) => subscription.startUs <= nowUs);
  return byStart.filter(({ subscription }, index) => index >= begunLast && (subscription.endUs ?? Infinity) > nowUs);
}

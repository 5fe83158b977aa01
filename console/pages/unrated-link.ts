import type { Invoice } from "../api/answers.js";
import { linkTo } from "../route.js";

/** To the unrated events on the UTC days of an invoice's period, where each can be rated again. */
export function unratedLink(invoice: Pick<Invoice, "customer" | "periodStart" | "periodEnd">): string {
  const { customer, periodStart, periodEnd } = invoice;
  const last = new Date(Date.parse(periodEnd) - 1).toISOString().slice(0, 10);
  return linkTo(["dead-letters"], { status: "unrated", customer, first: periodStart.slice(0, 10), last });
}

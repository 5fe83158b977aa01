import type { Invoice } from "../api/answers.js";

export function isOverdue(paymentStatus: Invoice["paymentStatus"], dueAt: Invoice["dueAt"]): boolean {
  return paymentStatus !== "paid" && paymentStatus !== "void" && Date.parse(dueAt ?? "") < Date.now();
}

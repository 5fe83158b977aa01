import type { JSX } from "preact";
import type { Invoice } from "../api/answers.js";
import { useQuery } from "../api/use-query.js";
import { linkTo } from "../route.js";

export function titleOf({ status, creditNote, number }: Invoice): string {
  return status === "draft" ? "Draft invoice" : `${creditNote ? "Credit note" : "Invoice"} ${number}`;
}

export function InvoiceLink({ id }: { readonly id: string }): JSX.Element {
  const { data } = useQuery("/invoices/{id}", { path: { id } });
  return <a href={linkTo(["invoices", id])}>{data ? titleOf(data) : "Invoice"}</a>;
}

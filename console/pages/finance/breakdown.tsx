import type { JSX } from "preact";
import type { Answer } from "../../../sdk/client/index.js";
import { figure } from "../../format/numbers.js";
import { type Filters, linkTo } from "../../route.js";
import { type Column, Table } from "../../ui/table.js";
import { type Group, groupsOf, type Part, totalOf, type Way } from "./groups.js";

export type Earner = Answer<"get", "/revenue/customers">["data"][number];

/** A month, a currency, and whatever narrows them. */
export type Slice = Filters & { readonly month: string; readonly currency: string };

export function earnedLink(filters: Filters): string {
  return linkTo(["finance", "earned"], filters);
}

export function CustomerName({
  of: { customer, name },
  href,
}: {
  readonly of: Omit<Earner, "amount">;
  readonly href: string;
}): JSX.Element {
  return (
    <>
      <a href={href}>{name ?? customer}</a> {name && <span class="muted id">{customer}</span>}
    </>
  );
}

export function earnerColumns(slice: Slice): Column<Earner>[] {
  return [
    {
      head: "Customer",
      kind: "text",
      cell: (row) => <CustomerName of={row} href={earnedLink({ ...slice, customer: row.customer })} />,
    },
    { head: `Revenue, ${slice.currency}`, kind: "figure", cell: ({ amount }) => figure(amount) },
  ];
}

const HEADS: Readonly<Record<Way, string>> = { plan: "Plan", charge: "Charge", meter: "Meter" };

export function Breakdown({
  parts,
  way,
  slice,
}: {
  readonly parts: readonly Part[];
  readonly way: Way;
  readonly slice: Slice;
}): JSX.Element {
  const { currency } = slice;
  const columns: Column<Group>[] = [
    {
      head: HEADS[way],
      kind: "text",
      cell: ({ name, filters }) => <a href={earnedLink({ ...slice, ...filters })}>{name}</a>,
    },
    { head: `Revenue, ${currency}`, kind: "figure", cell: ({ amount }) => figure(amount) },
  ];
  return (
    <Table
      label={`Revenue in ${currency} by ${way}`}
      columns={columns}
      rows={groupsOf(parts, way, currency)}
      keyOf={({ key }) => key}
      total={["Total", figure(totalOf(parts, currency))]}
    />
  );
}

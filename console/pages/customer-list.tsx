import type { JSX } from "preact";
import type { Customer } from "../api/answers.js";
import type { Labelled } from "../format/problems.js";
import { date } from "../format/times.js";
import { CustomerLink } from "../ui/customer-link.js";
import { PagedTable } from "../ui/paged-table.js";
import type { Column } from "../ui/table.js";

const COLUMNS: readonly Column<Customer>[] = [
  { head: "Customer", kind: "text", cell: ({ id }) => <CustomerLink id={id} /> },
  { head: "Name", kind: "text", cell: ({ name, billing }) => name ?? billing.legalName },
  { head: "Parent", kind: "text", cell: ({ parent }) => <CustomerLink id={parent} /> },
  { head: "First seen", cell: ({ createdAt }) => date(createdAt) },
];

interface CustomerListProps {
  readonly label: string;
  readonly query: Readonly<Partial<Record<"find" | "parent" | "order", string>>>;
  readonly empty: string;
  readonly inputs?: readonly Labelled[];
}

export function CustomerList({ query, ...props }: CustomerListProps): JSX.Element {
  const columns = COLUMNS.filter(({ head }) => head !== "Parent" || query.parent === undefined);
  return <PagedTable {...props} route="/customers" params={{ query }} columns={columns} keyOf={({ id }) => id} />;
}

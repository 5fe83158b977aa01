import type { StoredEvent } from "../api/answers.js";
import { time } from "../format/times.js";
import { sentence } from "../format/words.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import type { Input } from "../ui/form.js";
import type { Column } from "../ui/table.js";

export const DAYS: readonly Input[] = [
  { name: "first", field: "from", label: "First day", type: "date" },
  { name: "last", field: "to", label: "Last day", type: "date" },
];

export const EVENT_COLUMNS: readonly Column<StoredEvent>[] = [
  { head: "Time", cell: (event) => time(event.time) },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Event", kind: "text", cell: ({ id }) => id },
  { head: "Type", kind: "text", cell: ({ type }) => type },
  { head: "Verdict", cell: ({ status }) => <Badge status={status} /> },
  { head: "Reason", cell: ({ reason }) => reason && sentence(reason) },
];

export function placeOf({ partition, offset }: StoredEvent): string {
  return `${partition} ${offset}`;
}

export function nameOf({ id, offset }: StoredEvent): string {
  return `event ${id ?? `at offset ${offset}`}`;
}

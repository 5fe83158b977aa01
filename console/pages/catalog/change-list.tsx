import type { JSX } from "preact";
import type { Answer, Schemas } from "../../../sdk/client/index.js";
import { figure } from "../../format/numbers.js";
import { sentence } from "../../format/words.js";
import { type Column, Table } from "../../ui/table.js";

type Change = Schemas["CatalogChange"];
export type Difference = Omit<Answer<"get", "/catalog/changes">, "to">;

const TONES: Readonly<Record<Change["change"], string>> = {
  added: "good",
  removed: "bad",
  changed: "info",
  moved: "warn",
};

const COLUMNS: readonly Column<Change>[] = [
  { head: "Where", kind: "text", cell: ({ place }) => place.map(stepText).join(" › ") },
  { head: "Change", cell: ({ change }) => <span class={`badge ${TONES[change]}`}>{sentence(change)}</span> },
  { head: "Before", kind: "text", cell: ({ before }) => before },
  { head: "After", kind: "text", cell: ({ after }) => after },
];

function stepText({ kind, name }: Change["place"][number]): string {
  if (kind === "term") return sentence(name);
  if (kind === "row" || kind === "column") return name;
  if (kind === "tier" && name === "last") return "Last tier";
  const joint = (kind === "price" || kind === "factor") && name !== "" && !name.startsWith("from ") ? " for " : " ";
  return `${sentence(kind)}${joint}${name}`.trim();
}

interface ChangeListProps {
  readonly label?: string;
  readonly of: Difference;
  readonly empty: string;
}

export function ChangeList({ label = "Changes", of: { changes, count }, empty }: ChangeListProps): JSX.Element {
  return (
    <>
      <Table label={label} columns={COLUMNS} rows={changes} keyOf={(row) => JSON.stringify(row)} empty={empty} />
      {count > changes.length && (
        <p class="muted">
          These are the first {figure(changes.length)} of {figure(count)} changes.
        </p>
      )}
    </>
  );
}

import type { JSX } from "preact";
import { request } from "../api/request.js";
import { time } from "../format/times.js";
import { Badge } from "../ui/badge.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";

const INPUTS: readonly TaskInput[] = [
  {
    name: "expiresIn",
    label: "Works for",
    choices: [
      ["P1D", "A day"],
      ["PT1H", "An hour"],
      ["P7D", "A week"],
      ["P30D", "30 days"],
    ],
  },
  {
    name: "dimensions",
    label: "More properties to show",
    help: "With commas between. Those on its invoices are always shown.",
  },
];

export function PortalLinksPanel({ customer: id }: { readonly customer: string }): JSX.Element {
  return (
    <Panel
      title="Portal links"
      note="Whoever has one sees the usage and invoices of this customer, and of the accounts below it."
      actions={<NewLink id={id} />}
    >
      <PagedTable
        label="Portal links"
        route="/customers/{id}/portal-links"
        params={{ path: { id } }}
        limit={5}
        keyOf={(link) => link.id}
        empty="No link has been made."
        columns={[
          { head: "Made", cell: ({ createdAt }) => time(createdAt) },
          { head: "Expires", cell: ({ expiresAt }) => time(expiresAt) },
          { head: "Status", cell: ({ status }) => <Badge status={status} /> },
          {
            head: "Action",
            kind: "figure",
            cell: (link) => link.status === "active" && <Revoke id={id} link={link.id} />,
          },
        ]}
      />
    </Panel>
  );
}

function NewLink({ id }: { readonly id: string }): JSX.Element {
  return (
    <Task
      name="portal-link"
      label="Make a portal link"
      inputs={INPUTS}
      confirm="Make the link"
      act={async ({ expiresIn, dimensions = "" }) => {
        const body = { expiresIn, dimensions: dimensions.split(",").flatMap((name) => name.trim() || []) };
        const { url, expiresAt } = await request((client) =>
          client.post("/customers/{id}/portal-links", { params: { path: { id } }, body }),
        );
        const shown = (
          <>
            <p>
              Copy it now, since it cannot be shown again. It works until {time(expiresAt)} UTC.{" "}
              <a href={url} target="_blank" rel="noreferrer">
                Open the portal
              </a>
            </p>
            <pre>{url}</pre>
          </>
        );
        return { shown };
      }}
    />
  );
}

function Revoke(path: { readonly id: string; readonly link: string }): JSX.Element {
  return (
    <Task
      name={`revoke-${path.link}`}
      label="Revoke link"
      confirm="Revoke"
      act={async () => {
        await request((client) => client.post("/customers/{id}/portal-links/{link}/revoke", { params: { path } }));
        return { said: "The link is revoked." };
      }}
    >
      <p>It stops working at once, also where it is open.</p>
    </Task>
  );
}

import type { JSX } from "preact";
import type { Answer } from "../../sdk/client/index.js";
import { useCanWrite } from "../api/access.js";
import { useQuery } from "../api/use-query.js";
import { time } from "../format/times.js";
import { type Filters, linkTo, search } from "../route.js";
import { Form, type Input } from "../ui/form.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import type { Column } from "../ui/table.js";
import { ChangeList } from "./catalog/change-list.js";
import { CatalogTerms } from "./catalog-terms.js";

export { CatalogEditor } from "./catalog/catalog-editor.js";

type Version = Answer<"get", "/catalog/versions">["data"][number];

const VERSIONS: readonly Column<Version>[] = [
  {
    head: "Version",
    cell: ({ version }) => <a href={linkTo(["catalog"], { version: `${version}` })}>Version {version}</a>,
  },
  { head: "Applies to", kind: "text", cell: appliesTo },
];

const COMPARED: readonly Input[] = [
  { name: "from", label: "From version", type: "number", hint: "The one in force before" },
  { name: "version", field: "to", label: "To version", type: "number", hint: "The current one" },
];

function appliesTo({ applied, effectiveAt }: Version): string {
  if (!applied) return "No period: it has only been tried";
  return effectiveAt === null ? "Periods from the beginning" : `Periods that start from ${time(effectiveAt)}`;
}

export function CatalogPage({ filters: { version, from, applied } }: { readonly filters: Filters }): JSX.Element {
  const canWrite = useCanWrite();
  const current = useQuery("/catalog", {});
  const query = useQuery(
    version ? "/catalog/versions/{version}" : "/catalog",
    version ? { path: { version: Number(version) } } : {},
  );
  const shown = query.data;
  const isCurrent = !version || `${current.data?.version}` === version;
  const edit = (label: string): JSX.Element | false =>
    canWrite && (
      <a class="button primary" href={linkTo(["catalog", "edit"], isCurrent ? {} : { version })}>
        {label}
      </a>
    );
  if (!version && query.error?.code === "notFound") {
    return (
      <Page title="Catalog" actions={edit("Write a catalog")}>
        <Panel>
          <p class="placeholder">No catalog has been applied.</p>
        </Panel>
      </Page>
    );
  }
  return (
    <Page
      title="Catalog"
      subtitle={shown && `Version ${shown.version}${isCurrent ? ", the current one" : ""}. ${appliesTo(shown)}.`}
      actions={shown && edit(isCurrent ? "Edit" : "Edit from this version")}
    >
      {applied && shown?.applied && (
        <p class="notice good" role="status">
          Version {shown.version} is applied.
        </p>
      )}
      <Loaded query={query}>
        {(loaded) => (
          <>
            <Changes from={from} to={loaded.version} />
            <Panel title="Versions">
              <PagedTable
                label="Versions"
                route="/catalog/versions"
                params={{ query: { order: "newest" } }}
                limit={5}
                columns={VERSIONS}
                keyOf={(row) => row.version}
              />
            </Panel>
            <CatalogTerms catalog={loaded.catalog} />
            <Panel>
              <details>
                <summary>The whole document</summary>
                <pre>{JSON.stringify(loaded.catalog, null, 2)}</pre>
              </details>
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Changes({ from, to }: { readonly from: string | undefined; readonly to: number }): JSX.Element {
  const query = useQuery("/catalog/changes", { query: { from, to } });
  const earlier = query.data?.from;
  return (
    <Panel
      title={earlier ? `Changes from version ${earlier} to ${to}` : "Changes"}
      note={earlier && !from && "Against the version that was in force before it"}
    >
      <Form
        inputs={COMPARED}
        values={{ from, version: `${to}` }}
        submit="Compare"
        onSubmit={(values) => search(["catalog"], values)}
      />
      <Loaded query={query} inputs={COMPARED}>
        {(difference) =>
          difference.from === null ? (
            <p class="placeholder">No version was in force before this one.</p>
          ) : (
            <ChangeList of={difference} empty="The two mean the same." />
          )
        }
      </Loaded>
    </Panel>
  );
}

import { type JSX, render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { signIn, useSession } from "../api/session.js";
import { useQuery } from "../api/use-query.js";
import { useViewState } from "../route.js";
import { Announcement } from "../ui/announcement.js";
import { Loaded } from "../ui/loaded.js";
import { Account } from "./account.js";
import { Choice } from "./choice.js";
import { REFRESH_MS } from "./summary.js";

/** The link's own part of the address. It stays there, so that a reload needs no storage. */
function linkInAddress(): { token: string | null; customer: string | null } {
  const query = new URLSearchParams(location.hash.split("?")[1]);
  return { token: query.get("token"), customer: query.get("customer") };
}

export function startPortal(): void {
  const { token, customer } = linkInAddress();
  if (token) signIn(token);
  // A site may give its frame a new link, which differs only in the fragment.
  addEventListener("hashchange", () => linkInAddress().token === token || location.reload());
  render(<Portal customer={token && customer} />, document.getElementById("app") as HTMLElement);
}

function Portal({ customer }: { readonly customer: string | null }): JSX.Element {
  const { key, notice } = useSession();
  const [error] = useErrorBoundary();
  if (customer && key !== null && !error) return <Accounts own={customer} />;
  const why = error ? "This page cannot be shown" : (notice ?? "The link is incomplete");
  return (
    <main class="portal">
      <h1>Usage and billing</h1>
      <p class="notice warn" role="alert">
        {why}. Go back to where you opened it, and open it again.
      </p>
    </main>
  );
}

function Accounts({ own }: { readonly own: string }): JSX.Element {
  const [chosen, choose] = useViewState("account");
  const id = chosen || own;
  const query = useQuery("/customers/{id}/summary", { path: { id } }, REFRESH_MS);
  const top = useQuery("/customers/{id}/summary", { path: { id: own } }).data;
  const { data } = query;
  const known = [top, ...(top?.children ?? []), data, ...(data?.children ?? [])].filter((each) => each !== undefined);
  const accounts = new Map(known.map((each) => [each.id, each.name || each.id]));
  return (
    <main class="portal">
      <header class="page-head">
        <div>
          <h1>{accounts.get(id) ?? "Usage and billing"}</h1>
          {top && <p class="muted">{top.seller ? `Usage and billing with ${top.seller}` : "Usage and billing"}</p>}
        </div>
        {(accounts.size > 1 || id !== own) && (
          <div class="account">
            <Choice label="Account" value={id} choices={[...accounts]} onChoose={(next) => choose(next, "step")} />
          </div>
        )}
      </header>
      <Loaded query={query}>{(summary) => <Account key={id} summary={summary} />}</Loaded>
      <Announcement />
    </main>
  );
}

import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { CanWrite } from "./api/access.js";
import { signOut, useSession } from "./api/session.js";
import { useQuery } from "./api/use-query.js";
import { AuditPage } from "./pages/audit-page.js";
import { CatalogEditor, CatalogPage } from "./pages/catalog-page.js";
import { CustomerPage } from "./pages/customer-page.js";
import { CustomersPage } from "./pages/customers-page.js";
import { DeadLettersPage } from "./pages/dead-letters-page.js";
import { EventsPage } from "./pages/events-page.js";
import { FinanceReport, RevenueReport } from "./pages/finance/finance-page.js";
import { InvoicePage } from "./pages/invoice-page.js";
import { InvoicesPage } from "./pages/invoices-page.js";
import { OverviewPage } from "./pages/overview-page.js";
import { ReconciliationPage } from "./pages/reconciliation-page.js";
import { ReplayPage } from "./pages/replay-page.js";
import { ReplaysPage } from "./pages/replays-page.js";
import { SignInPage } from "./pages/sign-in-page.js";
import { VoidPage } from "./pages/void-page.js";
import { WebhooksPage } from "./pages/webhooks-page.js";
import { type Filters, linkTo, type Route, useRoute } from "./route.js";
import { Announcement } from "./ui/announcement.js";
import { Loaded } from "./ui/loaded.js";
import { Page } from "./ui/page.js";

interface Section {
  readonly path: string;
  readonly label: string;
  readonly List: (props: { filters: Filters }) => JSX.Element;
  readonly Item?: (props: { id: string }) => JSX.Element;
}

const SECTIONS: readonly Section[] = [
  { path: "", label: "Overview", List: OverviewPage },
  { path: "customers", label: "Customers", List: CustomersPage, Item: CustomerPage },
  { path: "invoices", label: "Invoices", List: InvoicesPage, Item: InvoicePage },
  { path: "events", label: "Events", List: EventsPage, Item: VoidPage },
  { path: "dead-letters", label: "Dead letters", List: DeadLettersPage },
  { path: "webhooks", label: "Webhooks", List: WebhooksPage },
  { path: "finance", label: "Finance", List: RevenueReport, Item: FinanceReport },
  { path: "catalog", label: "Catalog", List: CatalogPage, Item: CatalogEditor },
  { path: "replays", label: "Replays", List: ReplaysPage, Item: ReplayPage },
  { path: "reconciliation", label: "Reconciliation", List: ReconciliationPage },
  { path: "audit", label: "Audit log", List: AuditPage },
];

export function App(): JSX.Element {
  const route = useRoute();
  const { key, notice } = useSession();
  return key === null ? <SignInPage notice={notice} /> : <Shell key={key} route={route} />;
}

function Shell({ route }: { readonly route: Route }): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const access = useQuery("/keys/current", {});
  const canWrite = access.data?.scopes.includes("admin");
  const place = `${route.section}/${route.id ?? ""}`;
  const lastPlace = useRef(place);
  // As after a real page load, the keyboard and a screen reader go on from the top of the new page.
  useLayoutEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  // On a phone the sections are one row, which scrolls.
  useLayoutEffect(() => {
    const link = document.querySelector<HTMLElement>(".side nav [aria-current]");
    link?.parentElement?.scrollTo({ left: link.offsetLeft - (innerWidth - link.offsetWidth) / 2 });
  }, [route.section]);
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <header class="side">
        <span class="brand">Meterline</span>
        <nav aria-label="Sections">
          {SECTIONS.map(({ path, label }) => (
            <a key={path} href={linkTo([path])} aria-current={path === route.section ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <div class="side-foot">
          <span class="muted">{canWrite === false ? "Read only · UTC" : "Times are UTC"}</span>
          <button type="button" onClick={() => signOut()}>
            Sign out
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {canWrite === undefined ? (
          <Loaded query={access}>{() => null}</Loaded>
        ) : (
          <CanWrite.Provider value={canWrite}>
            <Content key={place} route={route} />
          </CanWrite.Provider>
        )}
      </main>
      <Announcement />
    </div>
  );
}

function Content({ route: { section, id, filters } }: { readonly route: Route }): JSX.Element {
  const [error] = useErrorBoundary();
  if (error) {
    return (
      <Page title="This page cannot be shown">
        <p class="notice bad" role="alert">
          {String(error)}
        </p>
      </Page>
    );
  }
  const { List, Item } = SECTIONS.find(({ path }) => path === section) ?? {};
  if (Item && id !== undefined) return <Item id={id} />;
  if (List && id === undefined) return <List filters={filters} />;
  return (
    <Page title="There is no such page">
      <a href={linkTo([])}>Go to the overview</a>
    </Page>
  );
}

/** What a portal link's token may do on one route. */
export interface PortalRoute {
  /** Where the request names whose data it wants: the `id` of its path, or the `customer` of its query. */
  readonly subject: "customer" | "invoice" | "query";
  /** The query parameters that it may give. */
  readonly query?: readonly string[];
  /** The part of an answer that it gets, where that is not all. A field that is added later stays hidden. */
  show?(answer: Fields, own: string): Fields;
}

type Fields = Readonly<Record<string, unknown>>;

const PAGED = ["cursor", "limit"];

const INVOICE_FIELDS = `id kind customer plan planName subscriptionId currency status number finalizedAt creditNote corrects
  periodStart periodEnd lines total taxes totalWithTax taxGroups issuedAt dueAt timezone seller buyer prices paymentStatus`;
const BILLING_FIELDS = "legalName address taxId purchaseOrder taxTreatment";

function only(fields: string, answer: Fields): Fields {
  return Object.fromEntries(fields.split(/\s+/).map((name) => [name, answer[name]]));
}

/** A token gets 403 on every route that is not here. */
export const PORTAL_ROUTES: Readonly<Record<string, PortalRoute>> = {
  "GET /customers/:id": {
    subject: "customer",
    show: (customer, own) => ({
      ...only("id name createdAt", customer),
      billing: only(BILLING_FIELDS, customer.billing as Fields),
      parent: customer.id === own ? null : customer.parent,
    }),
  },
  "GET /customers/:id/summary": { subject: "customer" },
  "GET /customers/:id/usage": { subject: "customer", query: [...PAGED, "at", "from", "to"] },
  "GET /customers/:id/usage/series": {
    subject: "customer",
    query: [...PAGED, "meter", "from", "to", "bucket", "groupBy", "where", "members", "format"],
  },
  "GET /customers/:id/wallet": { subject: "customer", query: ["currency"] },
  "GET /customers/:id/wallet/transactions": { subject: "customer", query: [...PAGED, "currency", "order"] },
  "GET /customers/:id/wallet/burn-down": { subject: "customer", query: ["currency"] },
  "GET /customers/:id/commitments": { subject: "customer", query: PAGED },
  "GET /customers/:id/spend-alert": { subject: "customer" },
  "PUT /customers/:id/spend-alert": { subject: "customer" },
  "DELETE /customers/:id/spend-alert": { subject: "customer" },
  "GET /invoices": {
    subject: "query",
    query: [...PAGED, "customer", "status", "order"],
    show: ({ data, next }) => ({ data: (data as Fields[]).map((invoice) => only(INVOICE_FIELDS, invoice)), next }),
  },
  "GET /invoices/:id": { subject: "invoice", show: (invoice) => only(INVOICE_FIELDS, invoice) },
  "GET /invoices/:id/pdf": { subject: "invoice" },
  "GET /invoices/:id/ubl": { subject: "invoice" },
};

import { PNG } from "pngjs";
import { CatalogHistory, compileCatalog } from "../../domain/catalog/index.js";
import {
  type DescribedInvoice,
  type DescribedLine,
  type LegalInvoice,
  makeLegal,
  type StatedPrice,
} from "../../domain/invoicing/index.js";
import type { Billing } from "../../domain/parties/index.js";
import { decimal, formatMoney, sumOf } from "../../domain/values/index.js";
import type { DocumentSource } from "../../infra/documents/source.js";

export const HOSTILE = `<b>&amp; "R&D" ]]> (x) \\ $& =1+1`;

export function logoOf(width: number, height: number): string {
  const png = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [at % width, Math.floor(at / width)];
    png.data.set([30, 90, 200, x % 60 < 44 && y > height - x / 3 - 20 ? 255 : 0], at * 4);
  }
  return `data:image/png;base64,${PNG.sync.write(png).toString("base64")}`;
}

export const SELLER = {
  name: "Beispiel Cloud GmbH",
  taxId: "DE123456789",
  address: { line1: "Große Straße 1", city: "Berlin", postalCode: "10115", country: "DE" },
  note: "Pay to IBAN DE00 0000 0000 0000 0000 00, quoting the invoice's #.\nAmtsgericht Berlin, HRB 00000",
  logo: logoOf(300, 120),
};
export const TAXES = {
  "vat-de": { name: "VAT", percent: "19" },
  "vat-21": { name: "VAT", percent: "21" },
  gst: { name: "GST", percent: "5" },
  qst: { name: "QST", percent: "9.975" },
  zero: { percent: "0" },
};
export const BUYER: Billing = {
  legalName: "Société Łódź S.à r.l.",
  taxId: "FR32123456789",
  address: { line1: "1 rue de l’Église", line2: "Bâtiment B", city: "Paris", postalCode: "75001", country: "FR" },
  purchaseOrder: "PO-4711",
  taxes: ["vat-de"],
};
const PERIOD = { periodStart: "2025-12-31T23:00:00Z", periodEnd: "2026-01-31T23:00:00Z" };

let lastId = 0;

export function line(amount: string, more: Partial<DescribedLine> = {}): DescribedLine {
  const figures = { quantity: "1", covered: "0", billable: "1", unitCost: amount, exactAmount: amount, amount };
  return {
    id: `line-${++lastId}`,
    kind: "fee",
    charge: null,
    meter: null,
    group: {},
    description: "Fee",
    ...figures,
    ...more,
  };
}

export function usage(charge: string, billable: string, amount: string, more: Partial<DescribedLine> = {}) {
  return line(amount, {
    kind: "usage",
    charge,
    meter: charge,
    description: charge,
    quantity: billable,
    billable,
    ...more,
  });
}

export function correcting({ id, periodStart, periodEnd }: LegalInvoice) {
  return { corrects: { invoiceId: id, periodStart, periodEnd } };
}

/** Issues final invoices in Berlin's time, one after another, by the domain's rules. */
export function issuer(seller: Record<string, unknown> = SELLER) {
  const catalog = compileCatalog(JSON.parse(JSON.stringify({ seller, taxes: TAXES })));
  const catalogs = new CatalogHistory([{ version: 1, effectiveUs: 0, catalog }]);
  const issued: LegalInvoice[] = [];

  function issue(lines: DescribedLine[], billing = BUYER, more: Partial<DescribedInvoice> = {}): LegalInvoice {
    const { currency = "EUR" } = more;
    const total = sumOf(lines, ({ amount }) => decimal(amount));
    const number = issued.length + 1;
    const head = {
      id: `invoice-${number}`,
      kind: "cycle",
      customer: "acme",
      plan: "pro",
      subscriptionId: null,
    } as const;
    const final = { status: "final", number, finalizedAt: "2026-02-01T23:30:00Z", creditNote: total < 0n } as const;
    const bill = { catalogVersion: 1, currency, lines, total: formatMoney(total, currency), unratedEvents: 0 };
    const credited = (id: string) =>
      -sumOf(issued, (each) => (each.corrects?.invoiceId === id ? decimal(each.total) : 0n));
    const invoice = makeLegal(
      { ...head, ...final, ...PERIOD, ...bill, ...more },
      {
        catalogs,
        timezone: "Europe/Berlin",
        customers: new Map<string, object>([
          ["acme", { billing }],
          ["north", { name: "Acme North" }],
        ]),
        earlier: new Map(issued.map((each) => [each.id, { ...each, credited: credited(each.id) }])),
      },
    );
    issued.push(invoice);
    return invoice;
  }
  return {
    issue,
    credit: (against: LegalInvoice, amount: string, billing = BUYER) =>
      issue([line(`-${amount}`, { kind: "creditNote", description: "Outage" })], billing, {
        kind: "creditNote",
        currency: against.currency,
        ...correcting(against),
      }),
    sourceOf(invoice: LegalInvoice): DocumentSource {
      const ids = [invoice, ...invoice.lines].map(({ corrects }) => corrects?.invoiceId);
      const earlier = issued.filter(({ id }) => ids.includes(id)) as (LegalInvoice & {
        number: number;
        issuedAt: string;
      })[];
      return { invoice, timezone: "Europe/Berlin", logo: catalog.spec.seller?.logo, earlier };
    },
  };
}

const TIERS = [
  { upTo: "1000", unitAmount: "1" },
  { upTo: "5000", unitAmount: "0.5" },
  { upTo: null, unitAmount: "0.25", flatAmount: "10" },
];
const PRICES: StatedPrice[] = [
  { model: "unit", unitAmount: "3", per: "1000000" },
  { model: "graduated", tiers: TIERS },
  { model: "volume", tiers: TIERS, per: "100" },
  { model: "package", size: "1000", amount: "5", freeUnits: "100" },
  { model: "percentage", rate: "2.9", perEvent: "0.3", eventMaximum: "50" },
  { model: "flat", amount: "20" },
];

/** One of each kind of document. */
export function samples() {
  const { issue, credit, sourceOf } = issuer();
  const half = { from: "2026-01-15T11:30:00Z", to: PERIOD.periodEnd };
  const standard = issue(
    [
      line("49.00"),
      usage("in", "12345678", "37.04", {
        description: "in (model: large)",
        displayName: "Input tokens",
        priceIndex: 0,
      }),
      usage("calls", "2250", "1625.00", { quantity: "2350", covered: "100", displayName: "API calls", priceIndex: 1 }),
      usage("storage", "2000", "10.00", { priceIndex: 2 }),
      usage("messages", "2500", "15.00", { priceIndex: 3 }),
      usage("payments", "1000", "30.20", { priceIndex: 4 }),
      usage("support", "1", "10.65", {
        meter: null,
        description: `support (${half.from} to 2026-02-01)`,
        priceIndex: 5,
        ...half,
      }),
      line("-100.00", { kind: "credit", description: "Credit" }),
    ],
    BUYER,
    { prices: PRICES, planName: "Professional" },
  );
  const adjustment = (amount: string) =>
    line(amount, {
      kind: "adjustment",
      description: "Adjustment for 2026-01-01 to 2026-02-01",
      ...correcting(standard),
    });
  const mixed = issue([line("100.00"), adjustment("-30.35")], { ...BUYER, taxes: ["vat-21"] });
  const scripts = [
    "Ελληνική Εταιρεία",
    "ООО «Ромашка»",
    "株式会社さくら",
    "北京示例科技",
    "臺灣範例",
    "주식회사 한빛",
    "Công ty Việt",
  ];
  const address = { line1: "千代田区丸の内1-1", city: "東京都", postalCode: "100-0005", country: "JP" };
  const american = issuer({ name: "Example Inc.", taxId: "12-3456789", address: { country: "US" } });
  const invoices = {
    standard,
    mixed,
    creditNote: credit(standard, "100.00"),
    mixedCreditNote: credit(mixed, "33.33"),
    negative: issue([adjustment("-7.00")]),
    twoTaxes: issue([line("10.05"), adjustment("3.00")], { ...BUYER, taxes: ["gst", "qst", "vat-de"] }),
    reverseCharge: issue([line("100.00")], { ...BUYER, taxTreatment: "reverseCharge" }),
    exempt: issue([line("100.00")], { ...BUYER, taxTreatment: "exempt", exemptionReason: "§ 4 Nr. 21 UStG" }),
    untaxed: issue([line("100.00")], { ...BUYER, taxes: [] }),
    partlyTaxed: issue([line("100.00"), adjustment("7.00")], { ...BUYER, taxes: [] }),
    zeroRated: issue([line("100.00")], { ...BUYER, taxes: ["zero"] }),
    empty: issue([]),
    yen: issue(
      scripts.map((name) => usage(name, "3", "1234")),
      { legalName: scripts.join(" "), address, taxId: "T1234567890123", taxes: ["vat-de"] },
      { currency: "JPY" },
    ),
    dinar: issue([line("1.234")], BUYER, { currency: "KWD" }),
    hostile: issue(
      [
        usage(HOSTILE, "1", "1.00"),
        usage(`a\u0007\uffff\u202eb 😀 ${"W".repeat(200)}`, "12345678901234567890", "9876543210987.00"),
      ],
      { ...BUYER, legalName: HOSTILE, purchaseOrder: HOSTILE, taxes: ["zero"] },
    ),
    tree: issue([line("10.00"), line("20.00", { customer: "north" }), line("5.00", { customer: "south" })]),
  };
  const sources = Object.entries(invoices).map(([name, invoice]) => [name, sourceOf(invoice)]);
  const foreign = american.issue([line("100.00")], { ...BUYER, taxId: "98-7654321", taxes: ["gst"] });
  const prepaid = { ...sourceOf(issue([line("50.00")])), prepaid: "59.50" };
  return { ...Object.fromEntries(sources), foreign: american.sourceOf(foreign), prepaid } as Record<
    keyof typeof invoices | "foreign" | "prepaid",
    DocumentSource
  >;
}

export function longSample(count: number): DocumentSource {
  const { issue, sourceOf } = issuer();
  const lines = Array.from({ length: count }, (_, index) =>
    usage("in", "1000000", "3.00", {
      description: `in (project: p${index})`,
      displayName: "Input tokens",
      priceIndex: 0,
    }),
  );
  return sourceOf(issue(lines, BUYER, { prices: PRICES }));
}

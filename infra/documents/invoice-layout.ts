import {
  type DescribedLine,
  type Party,
  sharesLines,
  type TaxGroup,
  taxGroupOf,
} from "../../domain/invoicing/index.js";
import { decimal, formatMoney, grouped, sumOf } from "../../domain/values/index.js";
import { type Pricing, pricingFor } from "./line-pricing.js";
import { type DocumentSource, payableOf } from "./source.js";
import type { Cell, Paragraph, Strip, Style, Typesetter } from "./typesetter.js";
import { accountName, dayOf, numberText, rateText, spanOf, titleOf, treatmentText } from "./wording.js";

/** A4, in points. */
export const PAGE = { width: 595.28, height: 841.89, margin: 50 };
export const LOGO = { width: 170, height: 44 };

const [LEFT, RIGHT] = [PAGE.margin, PAGE.width - PAGE.margin];
const BODY: Style = { size: 9, weight: 400, color: "#16191f" };
const BOLD: Style = { ...BODY, weight: 700 };
const MUTED: Style = { ...BODY, color: "#5b6472" };
const SMALL: Style = { ...MUTED, size: 8 };
const TITLE: Style = { ...BOLD, size: 20 };

const WIDE = { x: LEFT, width: RIGHT - LEFT };
const COLUMNS = {
  description: { x: LEFT, width: 222 },
  quantity: { x: LEFT + 228, width: 76, alignRight: true, isFigure: true },
  price: { x: LEFT + 312, width: 102, alignRight: true },
  amount: { x: RIGHT - 76, width: 76, alignRight: true, isFigure: true },
};
const SUM_LABEL = { x: LEFT + 190, width: 200, alignRight: true };
const SUM = { ...COLUMNS.amount, x: RIGHT - 98, width: 98 };
/** Where the postal code follows the town. */
const CODE_LAST = new Set("AU CA GB IE IN JP KR NZ SG TW US ZA".split(" "));

/** Strips that stay on one page if any page can hold them. */
export interface Block {
  readonly strips: readonly Strip[];
  /** What a page begins with, if it begins in this block. */
  readonly heading?: readonly Strip[];
}

const gap = (height: number): Strip => ({ height, runs: [] });
const rule = (height: number, from = LEFT): Strip => ({ height, runs: [], rule: [from, RIGHT] });

function cell(place: Omit<Cell, "paragraphs">, style: Style, ...texts: readonly (string | undefined)[]): Cell {
  return { ...place, paragraphs: paragraphs(style, texts) };
}

function paragraphs(style: Style, texts: readonly (string | undefined)[]): Paragraph[] {
  return texts.flatMap((text) => (text ? { text, style } : []));
}

export function documentTitle({ invoice: { status, creditNote, number } }: DocumentSource): string {
  return status === "draft" ? "Draft invoice" : `${creditNote ? "Credit note" : "Invoice"} ${number}`;
}

export function invoiceBlocks(source: DocumentSource, type: Typesetter): Block[] {
  return [headBlock(source, type), ...lineBlocks(source, type), totalsBlock(source, type), notesBlock(source, type)];
}

export function footer(source: DocumentSource, type: Typesetter, page: number, pages: number): Strip[] {
  const right = { ...WIDE, alignRight: true };
  return type.row([cell(WIDE, SMALL, documentTitle(source)), cell(right, SMALL, `Page ${page} of ${pages}`)]);
}

function headBlock(source: DocumentSource, type: Typesetter): Block {
  const { invoice, timezone, earlier } = source;
  const { seller, buyer, issuedAt, dueAt, corrects } = invoice;
  const against = earlier.find(({ id }) => id === corrects?.invoiceId);
  const facts = {
    "Issue date": issuedAt && dayOf(issuedAt, timezone),
    "Due date": dueAt && dayOf(dueAt, timezone),
    Corrects: against && `Invoice ${against.number} of ${dayOf(against.issuedAt, timezone)}`,
    Period: `${spanOf(invoice.periodStart, invoice.periodEnd, timezone)} (${timezone})`,
    Plan: invoice.planName ?? invoice.plan,
    Customer: invoice.customer,
    "Purchase order": buyer.purchaseOrder,
  };
  const parties = [...(seller ? [partyParagraphs("From", seller)] : []), partyParagraphs("To", buyer)];
  return {
    strips: [
      ...type.row([cell(WIDE, TITLE, documentTitle(source))]),
      gap(LOGO.height - 12),
      ...type.row(parties.map((each, index) => ({ x: LEFT + index * 258, width: 237, paragraphs: each }))),
      gap(16),
      ...Object.entries(facts).flatMap(([label, value]) =>
        value
          ? type.row([cell({ x: LEFT, width: 80 }, MUTED, label), cell({ x: LEFT + 84, width: 411 }, BODY, value)])
          : [],
      ),
      gap(18),
    ],
  };
}

function partyParagraphs(label: string, { name, taxId, address = {} }: Party): Paragraph[] {
  const { line1, line2, city, postalCode, region, country } = address;
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(" ");
  const town = CODE_LAST.has(country ?? "") ? [joined(city, region, postalCode)] : [joined(postalCode, city), region];
  const countryName = country && new Intl.DisplayNames("en", { type: "region" }).of(country);
  return [
    { text: label, style: MUTED },
    { text: name, style: BOLD },
    ...paragraphs(BODY, [line1, line2, ...town, countryName, taxId && `Tax ID: ${taxId}`]),
  ];
}

function lineBlocks(source: DocumentSource, type: Typesetter): Block[] {
  const { lines, currency, customer, taxGroups } = source.invoice;
  const { description, quantity, price, amount } = COLUMNS;
  const labels = [
    cell(description, MUTED, "Description"),
    cell(quantity, MUTED, "Quantity"),
    cell(price, MUTED, "Price"),
    cell(amount, MUTED, `Amount (${currency})`),
  ];
  const head = [...type.row(labels), rule(8)];
  if (lines.length === 0)
    return [{ strips: [...head, ...type.row([cell(description, BODY, "No charges"), cell(amount, BODY)])] }];

  const pricingOf = pricingFor(source.invoice);
  const taxOf = (line: DescribedLine): string | undefined =>
    taxGroups.length > 1 && !sharesLines(source.invoice) ? taxationText(taxGroupOf(source.invoice, line)) : undefined;
  const isTree = lines.some((line) => (line.customer ?? customer) !== customer);

  // What a payer settles for the whole tree comes after its members' lines, in a section of its own.
  let count = 0;
  const sections = grouped(lines.keys(), (at) => (lines[at]?.customer === lines[at - 1]?.customer ? count : ++count));
  return [...sections.values()].flatMap((places, section) => {
    const own = places.map((at) => lines[at] as DescribedLine);
    const account = own[0]?.customer ?? customer;
    const name = isTree ? [...type.row([cell(WIDE, BOLD, accountName(account, source))]), gap(3)] : [];
    const sum = numberText(
      formatMoney(
        sumOf(own, (line) => decimal(line.amount)),
        currency,
      ),
    );
    const end = isTree ? [...type.row([cell(price, MUTED, "Section total"), cell(amount, BOLD, sum)]), gap(10)] : [];
    return own.map((line, index): Block => {
      const strips = [
        ...lineStrips(line, pricingOf(line), taxOf(line), source, type),
        ...(index === own.length - 1 ? end : []),
      ];
      if (index > 0) return { strips, heading: [...head, ...name.slice(0, 4)] };
      return section === 0
        ? { strips: [...head, ...name, ...strips] }
        : { strips: [...name, ...strips], heading: head };
    });
  });
}

function lineStrips(
  line: DescribedLine,
  pricing: Pricing,
  tax: string | undefined,
  source: DocumentSource,
  type: Typesetter,
): Strip[] {
  const { description, quantity, price, amount } = COLUMNS;
  const texts = [...paragraphs(BODY, [titleOf(line, source)]), ...paragraphs(SMALL, [...pricing.notes, tax])];
  const indented = { x: description.x + 10, width: description.width - 10 };
  return [
    ...type.row([
      { ...description, paragraphs: texts },
      cell(quantity, BODY, pricing.quantity),
      cell(price, BODY, pricing.price),
      cell(amount, BODY, numberText(line.amount)),
    ]),
    ...pricing.tiers.flatMap((tier) =>
      type.row([
        cell(indented, SMALL, tier.range),
        cell(quantity, SMALL, tier.quantity),
        cell(price, SMALL, tier.price),
      ]),
    ),
    gap(4),
  ];
}

function taxationText({ treatment, rates }: TaxGroup): string {
  if (treatment === "reverseCharge") return "Reverse charge";
  return rates.map(rateText).join(", ") || (treatment === "exempt" ? "Exempt from tax" : "No tax");
}

function totalsBlock({ invoice }: DocumentSource, type: Typesetter): Block {
  const { total, totalWithTax, taxes, taxGroups, currency } = invoice;
  const sum = (label: string, amount: string, style = BODY): Strip[] =>
    type.row([cell(SUM_LABEL, style, label), cell(SUM, style, numberText(amount))]);
  const rates = taxGroups.flatMap((group) => group.rates);
  const taxRows = taxes.flatMap(({ code, percent, base, amount }) => {
    const name = rates.find((rate) => rate.code === code && rate.percent === percent)?.name ?? code;
    return sum(`${rateText({ code, name, percent })} on ${numberText(base)}`, amount);
  });
  return {
    strips: [
      rule(10),
      ...(taxes.length > 0 ? [...sum("Subtotal", total), ...taxRows, rule(10, SUM_LABEL.x + 80)] : []),
      ...sum(`Total (${currency})`, totalWithTax, { ...BOLD, size: 11 }),
    ],
  };
}

function notesBlock(source: DocumentSource, type: Typesetter): Block {
  const { invoice, timezone, prepaid } = source;
  const { status, dueAt, currency, taxGroups, seller } = invoice;
  const payable = formatMoney(payableOf(source), currency);
  const isOwed = dueAt !== null && decimal(payable) > 0n;
  const notes = [
    ...new Set(taxGroups.flatMap((group) => treatmentText(group) ?? []).map((text) => text.replace(/\.?$/, "."))),
    status === "draft" ? "This is a draft. Its amounts may change, and it is not a request for payment." : undefined,
    prepaid && `${numberText(prepaid)} ${currency} has been paid with your saved payment method.`,
    isOwed ? `Please pay ${numberText(payable)} ${currency} by ${dayOf(dueAt, timezone)}.` : undefined,
    seller?.note,
  ];
  return {
    strips: paragraphs(BODY, notes).flatMap(({ text }, index) => [
      gap(index === 0 ? 20 : 6),
      ...type.row([cell(WIDE, BODY, text)]),
    ]),
  };
}

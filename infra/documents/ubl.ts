import { type Breakdown, type Category, type EInvoice, type ELine, EN_16931, type EParty } from "./e-invoice.js";
import { xmlDocument } from "./xml.js";

const SCHEMAS = "urn:oasis:names:specification:ubl:schema:xsd";

/** UBL 2.1, whose schema fixes the order of the elements. */
export function ublOf(invoice: EInvoice): Buffer {
  const { isCreditNote, currency, purchaseOrder, terms } = invoice;
  const root = isCreditNote ? "CreditNote" : "Invoice";
  const money = (amount: string): object => ({ "@currencyID": currency, "#text": amount });
  const units = (count: string): object => ({ "@unitCode": "C62", "#text": count });
  const lineOf = (line: ELine, index: number): object => ({
    "cbc:ID": index + 1,
    "cbc:Note": line.note,
    [isCreditNote ? "cbc:CreditedQuantity" : "cbc:InvoicedQuantity"]: units(line.quantity),
    "cbc:LineExtensionAmount": money(line.amount),
    "cac:Item": { "cbc:Name": line.name, "cac:ClassifiedTaxCategory": categoryOf(line.category) },
    "cac:Price": { "cbc:PriceAmount": money(line.price), "cbc:BaseQuantity": units(line.per) },
  });

  return xmlDocument({
    [root]: {
      "@xmlns": `${SCHEMAS}:${root}-2`,
      "@xmlns:cac": `${SCHEMAS}:CommonAggregateComponents-2`,
      "@xmlns:cbc": `${SCHEMAS}:CommonBasicComponents-2`,
      "cbc:CustomizationID": invoice.conforms ? EN_16931 : undefined,
      "cbc:ID": invoice.number,
      "cbc:IssueDate": invoice.issued,
      "cbc:DueDate": invoice.due,
      [`cbc:${root}TypeCode`]: invoice.typeCode,
      // A note that has #ABC# in it would be read as giving its own subject.
      "cbc:Note": invoice.notes.map((note) => (note.includes("#") ? `#AAI#${note}` : note)),
      "cbc:DocumentCurrencyCode": currency,
      "cac:InvoicePeriod": { "cbc:StartDate": invoice.period.first, "cbc:EndDate": invoice.period.last },
      "cac:OrderReference": purchaseOrder && { "cbc:ID": purchaseOrder },
      "cac:BillingReference": invoice.earlier.map(({ number, issued }) => ({
        "cac:InvoiceDocumentReference": { "cbc:ID": number, "cbc:IssueDate": issued },
      })),
      "cac:AccountingSupplierParty": { "cac:Party": partyOf(invoice.seller, true) },
      "cac:AccountingCustomerParty": { "cac:Party": partyOf(invoice.buyer, false) },
      "cac:Delivery": { "cbc:ActualDeliveryDate": invoice.period.last },
      "cac:PaymentTerms": terms && { "cbc:Note": terms },
      "cac:TaxTotal": {
        "cbc:TaxAmount": money(invoice.tax),
        "cac:TaxSubtotal": invoice.breakdown.map((entry) => ({
          "cbc:TaxableAmount": money(entry.base),
          "cbc:TaxAmount": money(entry.amount),
          "cac:TaxCategory": categoryOf(entry),
        })),
      },
      "cac:LegalMonetaryTotal": {
        "cbc:LineExtensionAmount": money(invoice.total),
        "cbc:TaxExclusiveAmount": money(invoice.total),
        "cbc:TaxInclusiveAmount": money(invoice.totalWithTax),
        "cbc:PrepaidAmount": invoice.prepaid && money(invoice.prepaid),
        "cbc:PayableAmount": money(invoice.payable),
      },
      [`cac:${root}Line`]: invoice.lines.map(lineOf),
    },
  });
}

function categoryOf({ code, percent, reason, reasonCode }: Category & Partial<Breakdown>): object {
  return {
    "cbc:ID": code,
    "cbc:Percent": percent,
    "cbc:TaxExemptionReasonCode": reasonCode,
    "cbc:TaxExemptionReason": reason,
    "cac:TaxScheme": { "cbc:ID": "VAT" },
  };
}

function partyOf({ name, address, vatId, otherId }: EParty, isSeller: boolean): object {
  const taxId = vatId ?? (isSeller ? otherId : undefined);
  return {
    "cac:PartyIdentification": isSeller && otherId ? { "cbc:ID": otherId } : undefined,
    "cac:PostalAddress": {
      "cbc:StreetName": address.line1,
      "cbc:AdditionalStreetName": address.line2,
      "cbc:CityName": address.city,
      "cbc:PostalZone": address.postalCode,
      "cbc:CountrySubentity": address.region,
      "cac:Country": { "cbc:IdentificationCode": address.country },
    },
    "cac:PartyTaxScheme": taxId && { "cbc:CompanyID": taxId, "cac:TaxScheme": { "cbc:ID": vatId ? "VAT" : "FC" } },
    "cac:PartyLegalEntity": { "cbc:RegistrationName": name, "cbc:CompanyID": isSeller ? undefined : otherId },
  };
}

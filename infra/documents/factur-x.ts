import { type EInvoice, type ELine, EN_16931, type EParty } from "./e-invoice.js";
import { xmlDocument, xmlText } from "./xml.js";

export const FACTUR_X_FILE = "factur-x.xml";

const SCHEMAS = "urn:un:unece:uncefact:data:standard";
const XMP_NAMESPACE = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#";
const XMP_PROPERTIES = {
  DocumentType: "INVOICE",
  DocumentFileName: FACTUR_X_FILE,
  Version: "1.0",
  ConformanceLevel: "EN 16931",
};

/** A Cross Industry Invoice in Factur-X's EN 16931 profile. Its schema fixes the order of the elements. */
export function facturXOf(invoice: EInvoice): Buffer {
  const { currency, purchaseOrder, due, period } = invoice;
  return xmlDocument({
    "rsm:CrossIndustryInvoice": {
      "@xmlns:rsm": `${SCHEMAS}:CrossIndustryInvoice:100`,
      "@xmlns:ram": `${SCHEMAS}:ReusableAggregateBusinessInformationEntity:100`,
      "@xmlns:qdt": `${SCHEMAS}:QualifiedDataType:100`,
      "@xmlns:udt": `${SCHEMAS}:UnqualifiedDataType:100`,
      "rsm:ExchangedDocumentContext": { "ram:GuidelineSpecifiedDocumentContextParameter": { "ram:ID": EN_16931 } },
      "rsm:ExchangedDocument": {
        "ram:ID": invoice.number,
        "ram:TypeCode": invoice.typeCode,
        "ram:IssueDateTime": dateOf(invoice.issued),
        "ram:IncludedNote": invoice.notes.map((note) => ({ "ram:Content": note })),
      },
      "rsm:SupplyChainTradeTransaction": {
        "ram:IncludedSupplyChainTradeLineItem": invoice.lines.map(lineOf),
        "ram:ApplicableHeaderTradeAgreement": {
          "ram:SellerTradeParty": partyOf(invoice.seller, true),
          "ram:BuyerTradeParty": partyOf(invoice.buyer, false),
          "ram:BuyerOrderReferencedDocument": purchaseOrder && { "ram:IssuerAssignedID": purchaseOrder },
        },
        "ram:ApplicableHeaderTradeDelivery": {
          "ram:ActualDeliverySupplyChainEvent": { "ram:OccurrenceDateTime": dateOf(period.last) },
        },
        "ram:ApplicableHeaderTradeSettlement": {
          "ram:InvoiceCurrencyCode": currency,
          "ram:ApplicableTradeTax": invoice.breakdown.map((entry) => ({
            "ram:CalculatedAmount": entry.amount,
            "ram:TypeCode": "VAT",
            "ram:ExemptionReason": entry.reason,
            "ram:BasisAmount": entry.base,
            "ram:CategoryCode": entry.code,
            "ram:ExemptionReasonCode": entry.reasonCode,
            "ram:RateApplicablePercent": entry.percent,
          })),
          "ram:BillingSpecifiedPeriod": {
            "ram:StartDateTime": dateOf(period.first),
            "ram:EndDateTime": dateOf(period.last),
          },
          "ram:SpecifiedTradePaymentTerms": {
            "ram:Description": invoice.terms,
            "ram:DueDateDateTime": due && dateOf(due),
          },
          "ram:SpecifiedTradeSettlementHeaderMonetarySummation": {
            "ram:LineTotalAmount": invoice.total,
            "ram:TaxBasisTotalAmount": invoice.total,
            "ram:TaxTotalAmount": { "@currencyID": currency, "#text": invoice.tax },
            "ram:GrandTotalAmount": invoice.totalWithTax,
            "ram:TotalPrepaidAmount": invoice.prepaid,
            "ram:DuePayableAmount": invoice.payable,
          },
          "ram:InvoiceReferencedDocument": invoice.earlier.map(({ number, issued }) => ({
            "ram:IssuerAssignedID": number,
            "ram:FormattedIssueDateTime": dateOf(issued, "qdt"),
          })),
        },
      },
    },
  });
}

/** What the PDF's metadata must say of its attachment. PDF/A wants the schema of those properties beside them. */
export function facturXMetadata(): string {
  const properties = Object.entries(XMP_PROPERTIES);
  const resource = { "@rdf:parseType": "Resource" };
  const schema = {
    ...resource,
    "pdfaSchema:schema": "Factur-X PDFA Extension Schema",
    "pdfaSchema:namespaceURI": XMP_NAMESPACE,
    "pdfaSchema:prefix": "fx",
    "pdfaSchema:property": {
      "rdf:Seq": {
        "rdf:li": properties.map(([name]) => ({
          ...resource,
          "pdfaProperty:name": name,
          "pdfaProperty:valueType": "Text",
          "pdfaProperty:category": "external",
          "pdfaProperty:description": `The ${name} of the embedded invoice`,
        })),
      },
    },
  };
  return xmlText({
    "rdf:Description": [
      {
        "@rdf:about": "",
        "@xmlns:pdfaExtension": "http://www.aiim.org/pdfa/ns/extension/",
        "@xmlns:pdfaSchema": "http://www.aiim.org/pdfa/ns/schema#",
        "@xmlns:pdfaProperty": "http://www.aiim.org/pdfa/ns/property#",
        "pdfaExtension:schemas": { "rdf:Bag": { "rdf:li": schema } },
      },
      {
        "@rdf:about": "",
        "@xmlns:fx": XMP_NAMESPACE,
        ...Object.fromEntries(properties.map(([name, value]) => [`fx:${name}`, value])),
      },
    ],
  });
}

function lineOf({ name, note, quantity, price, per, amount, category }: ELine, index: number): object {
  return {
    "ram:AssociatedDocumentLineDocument": {
      "ram:LineID": index + 1,
      "ram:IncludedNote": note && { "ram:Content": note },
    },
    "ram:SpecifiedTradeProduct": { "ram:Name": name },
    "ram:SpecifiedLineTradeAgreement": {
      "ram:NetPriceProductTradePrice": { "ram:ChargeAmount": price, "ram:BasisQuantity": unitsOf(per) },
    },
    "ram:SpecifiedLineTradeDelivery": { "ram:BilledQuantity": unitsOf(quantity) },
    "ram:SpecifiedLineTradeSettlement": {
      "ram:ApplicableTradeTax": {
        "ram:TypeCode": "VAT",
        "ram:CategoryCode": category.code,
        "ram:RateApplicablePercent": category.percent,
      },
      "ram:SpecifiedTradeSettlementLineMonetarySummation": { "ram:LineTotalAmount": amount },
    },
  };
}

function partyOf({ name, address, vatId, otherId }: EParty, isSeller: boolean): object {
  const taxId = vatId ?? (isSeller ? otherId : undefined);
  return {
    "ram:ID": isSeller ? otherId : undefined,
    "ram:Name": name,
    "ram:SpecifiedLegalOrganization": !isSeller && otherId ? { "ram:ID": otherId } : undefined,
    "ram:PostalTradeAddress": {
      "ram:PostcodeCode": address.postalCode,
      "ram:LineOne": address.line1,
      "ram:LineTwo": address.line2,
      "ram:CityName": address.city,
      "ram:CountryID": address.country,
      "ram:CountrySubDivisionName": address.region,
    },
    "ram:SpecifiedTaxRegistration": taxId && { "ram:ID": { "@schemeID": vatId ? "VA" : "FC", "#text": taxId } },
  };
}

function dateOf(date: string, prefix = "udt"): object {
  return { [`${prefix}:DateTimeString`]: { "@format": "102", "#text": date.replaceAll("-", "") } };
}

function unitsOf(count: string): object {
  return { "@unitCode": "C62", "#text": count };
}

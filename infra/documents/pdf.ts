import { buffer } from "node:stream/consumers";
import { LRUCache } from "lru-cache";
import PDFDocument from "pdfkit";
import { PNG } from "pngjs";
import { logoBytes } from "../../domain/parties/index.js";
import { eInvoiceOf, missingFrom } from "./e-invoice.js";
import { FACTUR_X_FILE, facturXMetadata, facturXOf } from "./factur-x.js";
import { FontSet } from "./fonts.js";
import { type Block, documentTitle, footer, invoiceBlocks, LOGO, PAGE } from "./invoice-layout.js";
import type { DocumentSource } from "./source.js";
import { type Strip, Typesetter } from "./typesetter.js";

const ROOM = PAGE.height - 2 * PAGE.margin - 12;

/** Without transparency a PNG goes into a PDF as it is. With it, each document would decode and compress it again. */
const opaqueLogos = new LRUCache<string, Buffer>({
  max: 4,
  memoMethod: (url) => PNG.sync.write(PNG.sync.read(logoBytes(url), { checkCRC: false }), { colorType: 2 }),
});

/** PDF/A-3, with Factur-X inside where the invoice has all that EN 16931 requires. It reads no clock. */
export function pdfOf(source: DocumentSource): Promise<Buffer> {
  const { seller, buyer, issuedAt, periodStart } = source.invoice;
  const date = new Date(issuedAt ?? periodStart);
  const pdf = new PDFDocument({
    size: [PAGE.width, PAGE.height],
    autoFirstPage: false,
    font: "",
    pdfVersion: "1.7",
    subset: "PDF/A-3b",
    lang: "en",
    info: { Title: documentTitle(source), Creator: "Meterline", CreationDate: date },
  });
  const type = new Typesetter(pdf, new FontSet(buyer.address?.country ?? seller?.address?.country));

  const pages = paginate(invoiceBlocks(source, type));
  for (const [index, strips] of pages.entries()) {
    pdf.addPage();
    if (index === 0 && source.logo) {
      const x = PAGE.width - PAGE.margin - LOGO.width;
      pdf.image(opaqueLogos.memo(source.logo), x, PAGE.margin, { fit: [LOGO.width, LOGO.height], align: "right" });
    }
    let top = PAGE.margin;
    for (const strip of strips) {
      type.draw(strip, top);
      top += strip.height;
    }
    for (const strip of footer(source, type, index + 1, pages.length)) type.draw(strip, PAGE.height - PAGE.margin);
  }
  attachFacturX(pdf, source, date);
  pdf.end();
  return buffer(pdf);
}

function paginate(blocks: readonly Block[]): Strip[][] {
  const heightOf = (strips: readonly Strip[]): number => strips.reduce((sum, { height }) => sum + height, 0);
  const pages: Strip[][] = [[]];
  let used = 0;
  for (const { strips, heading = [] } of blocks) {
    const height = heightOf(strips);
    const movesWhole = used + height > ROOM && heightOf(heading) + height <= ROOM;
    for (const [index, strip] of strips.entries()) {
      if ((index === 0 && movesWhole) || used + strip.height > ROOM) {
        pages.push([...heading]);
        used = heightOf(heading);
      }
      pages.at(-1)?.push(strip);
      used += strip.height;
    }
  }
  return pages;
}

function attachFacturX(pdf: PDFKit.PDFDocument, source: DocumentSource, date: Date): void {
  const invoice = missingFrom(source).length === 0 ? eInvoiceOf(source) : undefined;
  if (!invoice?.conforms) return;
  const file = { name: FACTUR_X_FILE, type: "text/xml", description: "Factur-X invoice", relationship: "Alternative" };
  pdf.file(facturXOf(invoice), { ...file, creationDate: date, modifiedDate: date });
  pdf.appendXML(facturXMetadata());
}

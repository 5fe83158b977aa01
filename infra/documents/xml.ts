import XmlBuilder from "fast-xml-builder";

/** What XML 1.0 cannot hold, even as a reference. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const builder = new XmlBuilder({ ignoreAttributes: false, attributeNamePrefix: "@", format: true, indentBy: " " });

/** A key is an element, or with `@` an attribute, and `#text` is the text beside attributes. Undefined is left out. */
export function xmlText(tree: object): string {
  return builder.build(tree).replace(NOT_XML, "\ufffd");
}

export function xmlDocument(tree: object): Buffer {
  return Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>\n${xmlText(tree)}`);
}

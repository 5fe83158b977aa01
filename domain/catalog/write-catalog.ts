import { Document, isScalar, visit } from "yaml";
import type { JsonObject } from "../values/index.js";

const LONGEST_LINE_OF_VALUES = 72;

/** As YAML that `readCatalog` reads back to the same document. A few short values stand on one line. */
export function writeCatalog(document: JsonObject): string {
  const yaml = new Document(document, { schema: "core", merge: true, aliasDuplicateObjects: false });
  visit(yaml, {
    Collection(_, node, above): void {
      const isFlat = node.items.every((item) => isScalar(item) || isScalar((item as { value?: unknown }).value));
      node.flow = above.length > 1 && isFlat && JSON.stringify(node).length <= LONGEST_LINE_OF_VALUES;
    },
  });
  return yaml.toString({ lineWidth: 0, flowCollectionPadding: true });
}

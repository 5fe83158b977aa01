import { type Document, isNode, LineCounter, parseDocument, visit } from "yaml";
import { formatDecimal, parseDecimal } from "../values/decimal.js";
import { MeterlineError, messageOf } from "../values/error.js";
import type { Json } from "../values/json.js";
import { type Catalog, compileCatalog } from "./catalog.js";
import { formatPath, InvalidDocument, type Path } from "./problem.js";

export const MAX_CATALOG_BYTES = 5 * 1024 * 1024;

/** Reads YAML or JSON. Errors name the line and the path of each fault. */
export function readCatalog(text: string): Catalog {
  if (Buffer.byteLength(text) > MAX_CATALOG_BYTES) throw new MeterlineError("tooLarge", "A catalog is at most 5 MB");
  const lineCounter = new LineCounter();
  let yaml: Document;
  let document: Json;
  try {
    yaml = parseDocument(text, { lineCounter, merge: true });
    if (yaml.errors[0]) throw yaml.errors[0];
    keepDigits(yaml);
    document = yaml.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    throw new MeterlineError("invalidCatalog", `Not valid YAML or JSON: ${messageOf(error)}`);
  }
  if (document === null) throw new MeterlineError("invalidCatalog", "The catalog is empty");

  function placeOf(path: Path, length = path.length): string {
    const node = yaml.getIn(path.slice(0, length), true);
    if (isNode(node) && node.range) return `line ${lineCounter.linePos(node.range[0]).line}, ${formatPath(path)}`;
    return length === 0 ? formatPath(path) : placeOf(path, length - 1);
  }
  try {
    return compileCatalog(document);
  } catch (error) {
    throw error instanceof InvalidDocument ? new InvalidDocument(error.code, error.problems, placeOf) : error;
  }
}

/** A number stays one only where nothing is lost by it: not 0.1234567890123456789, and not the code 007. */
function keepDigits(yaml: Document): void {
  visit(yaml, {
    Scalar(_, node): void {
      if (typeof node.value !== "number" || node.source === undefined) return;
      const exact = parseDecimal(node.source);
      if (exact === undefined || /^[+-]?0\d/.test(node.source)) node.value = node.source;
      else if (exact !== parseDecimal(node.value)) node.value = formatDecimal(exact);
    },
  });
}

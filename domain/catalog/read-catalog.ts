import { type Document, isMap, isNode, isSeq, LineCounter, visit } from "yaml";
import { InvalidDocument, type Path, parseYaml, YamlFault } from "../documents/index.js";
import { codeOf, formatDecimal, type Json, MeterlineError, messageOf, parseDecimal } from "../values/index.js";
import { type Catalog, compileCatalog } from "./catalog.js";

const MAX_CATALOG_BYTES = 5 * 1024 * 1024;
/** Finding a line takes time in proportion to the keys beside it. */
const MAX_LOCATED = 100;

/** A fault in a catalog's text. One of syntax has no path. */
export interface CatalogFault {
  readonly line: number | null;
  readonly path: Path | null;
  readonly message: string;
}

interface Parsed {
  readonly document: Json;
  /** The error, with the line of each of its problems. */
  located(error: unknown): unknown;
}

/** Reads YAML or JSON. Errors name the line and the path of each fault. */
export function readCatalog(text: string): Catalog {
  const { document, located } = parse(text);
  try {
    return compileCatalog(document);
  } catch (error) {
    throw located(error);
  }
}

/** The catalog, or else its first faults in the order of their lines. */
export function checkCatalog(text: string): { catalog?: Catalog; faults: CatalogFault[] } {
  try {
    return { catalog: readCatalog(text), faults: [] };
  } catch (error) {
    if (codeOf(error) !== "invalidCatalog") throw error;
    if (error instanceof InvalidDocument) {
      const faults = error.problems
        .slice(0, MAX_LOCATED)
        .map(({ line = 1, path, message }) => ({ line, path, message }));
      return { faults: faults.sort((a, b) => a.line - b.line) };
    }
    const { cause, message } = error as Error;
    const fault = cause instanceof YamlFault ? { line: cause.line, message: cause.reason } : { line: null, message };
    return { faults: [{ ...fault, path: null }] };
  }
}

/** Gives lines to the faults that some work finds in a catalog which was read from this text. */
export async function withLines<Result>(text: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof InvalidDocument && error.code === "invalidCatalog" ? parse(text).located(error) : error;
  }
}

function parse(text: string): Parsed {
  if (Buffer.byteLength(text) > MAX_CATALOG_BYTES) throw new MeterlineError("tooLarge", "A catalog is at most 5 MB");
  const lineCounter = new LineCounter();
  let yaml: Document;
  let document: Json;
  try {
    yaml = parseYaml(text.replace(/\r\n?/g, "\n"), lineCounter);
    keepDigits(yaml);
    document = yaml.toJS();
  } catch (cause) {
    throw Object.assign(new MeterlineError("invalidCatalog", `Not valid YAML or JSON: ${messageOf(cause)}`), { cause });
  }
  if (document === null) throw new MeterlineError("invalidCatalog", "The catalog is empty");

  function located(error: unknown): unknown {
    if (!(error instanceof InvalidDocument)) return error;
    const problems = error.problems.map((problem, index) => {
      return index < MAX_LOCATED
        ? { ...problem, line: lineCounter.linePos(offsetOf(yaml, problem.path)).line }
        : problem;
    });
    return new InvalidDocument(error.code, problems);
  }
  return { document, located };
}

/** Where the path's last key or item is written, or else the nearest one above it. */
function offsetOf(yaml: Document, path: Path): number {
  let node: unknown = yaml.contents;
  let place = node;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    place = pair?.key ?? node ?? place;
  }
  return (isNode(place) && place.range?.[0]) || 0;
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

import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  type LineCounter,
  type Node,
  Parser,
} from "yaml";

/** Five megabytes of ordinary YAML or JSON have about half as many. */
const MAX_TOKENS = 3_000_000;
const MAX_DEPTH = 100;
const MAX_EXPANDED_CHARS = 32 * 1024 * 1024;
const CHARS_PER_NODE = 16;

export class YamlFault extends SyntaxError {
  constructor(
    readonly reason: string,
    readonly line: number,
    column: number,
  ) {
    super(`${reason} at line ${line}, column ${column}`);
  }
}

type Fail = (offset: number, message: string) => never;

/**
 * One document, with each alias replaced by what it names. It throws at the first fault, with its line. The library's
 * `parseDocument` keeps every error, and takes quadratic time over errors, keys and aliases.
 */
export function parseYaml(text: string, lines: LineCounter): Document {
  let fault: Error | undefined;
  // The composer catches what is thrown and reports it again, so the first fault is kept.
  const fail: Fail = (offset, message) => {
    const { line, col } = lines.linePos(offset);
    fault ??= new YamlFault(message, line, col);
    throw fault;
  };
  const composer = new Composer({ merge: true, schema: "core", uniqueKeys: false });
  Object.assign(composer, {
    onError(at: number | readonly number[] | { offset: number }, _code: string, message: string, isWarning?: boolean) {
      if (!isWarning) fail(typeof at === "number" ? at : "offset" in at ? at.offset : (at[0] ?? 0), message);
    },
  });
  const [first, second] = composer.compose(tokensOf(text, lines, fail), true, text.length);
  const document = first as Document.Parsed;
  if (second) fail(second.range[0], "A second document begins");
  expandAliases(document, fail);
  return document;
}

function* tokensOf(text: string, lines: LineCounter, fail: Fail): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_TOKENS) fail(parser.offset, "There are too many values");
    if (parser.stack.length > MAX_DEPTH) fail(parser.offset, "The nesting is too deep");
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") fail(token.offset, token.message);
      yield token;
    }
  }
  yield* parser.end();
}

/** It also refuses a key that is repeated. */
function expandAliases(document: Document, fail: Fail): void {
  const anchors = new Map<string, { readonly node: Node; readonly chars: number }>();
  let chars = 0;

  function expanded(node: unknown): unknown {
    if (!isNode(node)) return node;
    const offset = node.range?.[0] ?? 0;
    if (isAlias(node)) {
      const anchor = anchors.get(node.source) ?? fail(offset, `The alias *${node.source} has no anchor before it`);
      chars += anchor.chars;
      if (chars > MAX_EXPANDED_CHARS) fail(offset, "The aliases stand for too much");
      return anchor.node;
    }
    const before = chars;
    chars += CHARS_PER_NODE + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (isSeq(node)) node.items = node.items.map(expanded);
    if (isMap(node)) {
      const keys = new Set<unknown>();
      for (const pair of node.items) {
        pair.key = expanded(pair.key);
        if (!isScalar(pair.key)) fail(offset, "A key must be text");
        if (keys.has(pair.key.value)) fail(pair.key.range?.[0] ?? offset, "Map keys must be unique");
        keys.add(pair.key.value);
        pair.value = expanded(pair.value);
      }
    }
    if (node.anchor) anchors.set(node.anchor, { node, chars: chars - before });
    return node;
  }
  expanded(document.contents);
}

// biome-ignore lint/suspicious/noExplicitAny: JSON Schema, OpenAPI and Avro documents are walked as they come
type Document = any;
type Direction = "in" | "out";

/** What is sent `in` may only accept more, and what comes `out` may only say more. A `$ref` is listed once, by name. */
export function* jsonSchemaSurface(
  subject: string,
  schema: Document,
  direction: Direction,
  root: Document = schema,
  seen = new Set<string>(),
): Generator<string> {
  const inner = (name: string, child: Document) => jsonSchemaSurface(name, child, direction, root, seen);
  const mayBe = (what: string) => (direction === "in" ? `${subject}: takes ${what}` : `${subject} ! is ${what}`);
  yield subject;
  if (schema.$ref) {
    const path: string[] = schema.$ref.split("/").slice(1);
    const name = `${direction} #${path.at(-1)}`;
    yield `${subject}: ${name}`;
    if (seen.has(name)) return;
    seen.add(name);
    yield* inner(
      name,
      path.reduce((parent, key) => parent[key], root),
    );
  }
  for (const type of [schema.type ?? []].flat()) yield mayBe(type);
  for (const value of schema.enum ?? ("const" in schema ? [schema.const] : [])) yield `${subject}: value ${value}`;
  for (const name of schema.required ?? [])
    yield direction === "in" ? `${subject} ! needs ${name}` : `${subject}: always has ${name}`;
  for (const [name, field] of Object.entries(schema.properties ?? {})) yield* inner(`${subject}.${name}`, field);
  if (schema.items) yield* inner(`${subject}[]`, schema.items);
  if (typeof schema.additionalProperties === "object") yield* inner(`${subject}.*`, schema.additionalProperties);
  for (const branch of [schema.anyOf, schema.oneOf, schema.allOf].flatMap((branches) => branches ?? [])) {
    // A branch of a tagged union is a subject of its own, so that a new branch may need new fields.
    const tag = Object.values<Document>(branch.properties ?? {}).find(
      (field) => "const" in field || field.enum?.length === 1,
    );
    yield* inner(tag ? `${subject}(${tag.const ?? tag.enum[0]})` : subject, branch);
  }
}

export function* openApiSurface(api: Document): Generator<string> {
  const seen = new Set<string>();
  function* bodies(subject: string, body: Document, direction: Direction): Generator<string> {
    for (const [type, { schema = {} }] of Object.entries<Document>(body?.content ?? {})) {
      yield `${subject}: ${type}`;
      yield* jsonSchemaSurface(subject, schema, direction, api, seen);
    }
  }
  for (const [path, methods] of Object.entries<Document>(api.paths)) {
    for (const [method, operation] of Object.entries<Document>(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      yield route;
      for (const { apiKey } of operation.security ?? []) yield `${route} ! needs the scope ${apiKey}`;
      for (const { name, in: place, required, schema } of operation.parameters ?? []) {
        if (required) yield `${route} ! needs ${name}`;
        yield* jsonSchemaSurface(`${route} ${place}.${name}`, schema, "in", api, seen);
      }
      if (operation.requestBody?.required) yield `${route} ! needs a body`;
      yield* bodies(`${route} body`, operation.requestBody, "in");
      for (const [status, response] of Object.entries(operation.responses))
        yield* bodies(status === "default" ? "problem" : `${route} ${status}`, response, "out");
    }
  }
}

/** A field that is added without a default would make older records unreadable. */
export function* avroSurface({ namespace, name, fields }: Document): Generator<string> {
  const record = `avro ${namespace}.${name}`;
  yield record;
  for (const field of fields) {
    yield `${record}.${field.name}: ${JSON.stringify(field.type)}`;
    if (!("default" in field)) yield `${record} ! needs ${field.name}`;
  }
}

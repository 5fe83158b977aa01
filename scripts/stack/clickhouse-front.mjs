// ClickHouse's HTTP interface, as far as the official client uses it, on the engine that chdb runs in this process:
// node clickhouse-front.mjs FOLDER_WITH_CHDB DATA_FOLDER PORT
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const [modules, dataDir, port] = process.argv.slice(2);
const { Session } = createRequire(join(modules, "package.json"))("chdb");
const session = new Session(dataDir);

/** A server's defaults: `http_max_uri_size` and `http_max_field_value_size`. */
const MAX_URL_BYTES = 1024 * 1024;
const MAX_FIELD_BYTES = 128 * 1024;
const NOT_SETTINGS = /^(query|query_id|database|default_format|wait_end_of_query|(enable_|send_progress_in_)?http_.*)$/;

/** @param {string} value */
const quoted = (value) => `'${value.replace(/[\\']/g, "\\$&")}'`;

/**
 * Settings and the database belong to the one session, so each request sets its own and puts the defaults back.
 * @param {URLSearchParams} fields
 * @param {string} body
 * @returns {Promise<Uint8Array>}
 */
async function run(fields, body) {
  if ([...fields.values()].some((value) => Buffer.byteLength(value) > MAX_FIELD_BYTES)) {
    throw new Error("Code: 1000. Poco::Exception. HTML Form Exception: Field value too long");
  }
  const settings = [...fields].filter(([name]) => !NOT_SETTINGS.test(name));
  const changed = settings.filter(([name]) => !name.startsWith("param_"));
  const before = [
    `use \`${fields.get("database") ?? "default"}\``,
    ...settings.map(([name, value]) => `set ${name} = ${quoted(value)}`),
  ];
  try {
    await session.queryAsync(before.join(";"));
    const query = fields.has("query") ? `${fields.get("query")}\n${body}` : body;
    return (await session.queryAsync(query, { format: fields.get("default_format") ?? "TabSeparated" })).bytes();
  } finally {
    if (changed.length > 0) await session.queryAsync(`set ${changed.map(([name]) => `${name} = default`)}`);
  }
}

let queue = Promise.resolve();

createServer({ maxHeaderSize: MAX_URL_BYTES, keepAliveTimeout: 30_000 }, async (request, response) => {
  const url = new URL(request.url ?? "/", "http://localhost");
  try {
    if (url.pathname === "/ping") return void response.end("Ok.\n");
    const body = await text(request);
    const result = queue.then(() => run(url.searchParams, body));
    queue = result.then(
      () => {},
      () => {},
    );
    response.end(await result);
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(Number(port), "127.0.0.1");

import type { CatalogHistory, CatalogVersion } from "../catalog/index.js";
import { formatOptionalInstant, isJsonObject, type Json, type JsonObject } from "../values/index.js";
import type { Write } from "./entry.js";

/** Gives the write of a catalog version what differs between it and the last that was applied before it. */
export function withCatalogs(catalogs: CatalogHistory, write: Write): Write {
  const own = write.kind === "catalog" && catalogs.versions.find(({ version }) => String(version) === write.id);
  if (!own) return write;
  const earlier = catalogs.versions.findLast(
    ({ version, effectiveUs }) => version < own.version && effectiveUs !== null,
  );
  const [before, after] = differing(earlier?.catalog.document ?? {}, own.catalog.document);
  return {
    ...write,
    before: earlier ? stateOf(earlier, before) : null,
    after: { ...stateOf(own, after), ...write.after },
  };
}

function stateOf({ version, effectiveUs }: CatalogVersion, part: JsonObject): JsonObject {
  const catalog = Array.isArray(part.webhooks) ? { ...part, webhooks: part.webhooks.map(withoutPath) } : part;
  return { version, applied: true, effectiveAt: formatOptionalInstant(effectiveUs || null), catalog };
}

/** Many receivers take a secret in the path or the query. */
function withoutPath(webhook: JsonObject): Json {
  return { ...webhook, url: `${new URL(webhook.url as string).origin}/…` };
}

/** Each without what the other has too. Lists are compared whole. */
function differing(a: JsonObject, b: JsonObject): [JsonObject, JsonObject] {
  const [left, right]: [[string, Json][], [string, Json][]] = [[], []];
  for (const name of new Set([...Object.keys(a), ...Object.keys(b)])) {
    let [was, is] = [a, b].map((each) => (Object.hasOwn(each, name) ? each[name] : undefined));
    if (isJsonObject(was) && isJsonObject(is)) [was, is] = differing(was, is);
    if (JSON.stringify(was) === JSON.stringify(is)) continue;
    if (was !== undefined) left.push([name, was]);
    if (is !== undefined) right.push([name, is]);
  }
  return [Object.fromEntries(left), Object.fromEntries(right)];
}

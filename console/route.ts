import { useLayoutEffect, useState } from "preact/hooks";
import { signIn } from "./api/session.js";
import { reloadQueries } from "./api/use-query.js";

/** The console's own address is in the fragment, as `#/section/id?filters`, so that it shadows no route of the API. */
export interface Route {
  readonly section: string;
  readonly id: string | undefined;
  readonly filters: Filters;
}

export type Filters = Readonly<Record<string, string | undefined>>;

/** Starts the names in the address that hold the state of the view, and are no filters. */
const VIEW = "_";

/** Encodes each segment, and leaves out the filters that are empty. */
export function pathOf(segments: readonly (string | number)[], filters: Filters = {}): string {
  const query = new URLSearchParams(Object.entries(filters).filter((entry): entry is [string, string] => !!entry[1]));
  return segments.map(encodeURIComponent).join("/") + (query.size > 0 ? `?${query}` : "");
}

export function linkTo(segments: readonly (string | number)[], filters?: Filters): string {
  return `#/${pathOf(segments, filters)}`;
}

/** `#key=KEY` signs in. A fragment is never sent to a server, and this one is taken out of the address at once. */
function readRoute(): Route {
  if (location.hash.startsWith("#key=")) {
    signIn(decoded(location.hash.slice("#key=".length)));
    history.replaceState(null, "", "#/");
  }
  const [, path = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const [section = "", id] = path.split("/").map(decoded);
  const filters = [...new URLSearchParams(query)].filter(([name]) => !name.startsWith(VIEW));
  return { section, id: id || undefined, filters: Object.fromEntries(filters) };
}

/** Goes to a search's address, or searches again where that is the present one. */
export function search(segments: readonly string[], filters: Filters): void {
  const link = linkTo(segments, filters);
  if (link === location.hash) reloadQueries();
  else location.assign(link);
}

function splitAddress(): [path: string, query: URLSearchParams] {
  const [, path, query] = /^([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return [path || "#/", new URLSearchParams(query)];
}

/** A part of the view that the address keeps, such as a list's page. Back undoes a change that is a `step`. */
export function useViewState(name: string): [value: string, set: (value: string, how?: "step") => void] {
  const read = (): string => splitAddress()[1].get(VIEW + name) ?? "";
  const [, setSeen] = useState(read);
  useLayoutEffect(() => {
    const update = (): void => setSeen(read());
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, [name]);
  function set(value: string, how?: "step"): void {
    const [path, query] = splitAddress();
    if (value === "") query.delete(VIEW + name);
    else query.set(VIEW + name, value);
    history[how ? "pushState" : "replaceState"](null, "", query.size > 0 ? `${path}?${query}` : path);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return [read(), set];
}

/** A short name in the address for a list or a row. */
export function tagOf(value: unknown): string {
  let hash = 0;
  for (const letter of JSON.stringify(value)) hash = (Math.imul(hash, 16_777_619) ^ letter.charCodeAt(0)) >>> 0;
  return hash.toString(36);
}

/** An address that was typed may hold a bare `%`. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useLayoutEffect(() => {
    const update = (): void => setRoute(readRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

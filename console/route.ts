import { useLayoutEffect, useState } from "preact/hooks";
import { signIn } from "./api/session.js";

/** The console's own address is in the fragment, as `#/section/id?filters`, so that it shadows no route of the API. */
export interface Route {
  readonly section: string;
  readonly id: string | undefined;
  readonly filters: Filters;
}

export type Filters = Readonly<Record<string, string | undefined>>;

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
  return { section, id: id || undefined, filters: Object.fromEntries(new URLSearchParams(query)) };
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

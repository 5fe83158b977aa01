import { useEffect, useState } from "preact/hooks";
import type { Answer, ApiError, PathOf, paths } from "../../sdk/client/index.js";
import { request } from "./request.js";

export interface Query<Data> {
  /** The latest answer for this request. It outlasts a refresh that fails. */
  readonly data?: Data;
  readonly error?: ApiError;
  reload(): void;
}

type Declared<Path extends PathOf<"get">> = paths[Path]["get"]["parameters"];

/** Filters come from the address bar, so the server checks their values. Empty ones are left out. */
export type Params<Path extends PathOf<"get">> = Pick<Declared<Path>, "path"> & {
  readonly query?: { readonly [Name in keyof NonNullable<Declared<Path>["query"]>]?: string | number };
};

/** For what changes while it is watched. */
export const LIVE_MS = 5000;

const shown = new Set<() => void>();

/** Asks again for everything on the page, as after a change. */
export function reloadQueries(): void {
  for (const reload of shown) reload();
}

/** `refreshMs` counts from each answer, so a slow server is never asked twice at once. A hidden tab does not ask. */
export function useQuery<Path extends PathOf<"get">>(
  route: Path,
  params: Params<Path>,
  refreshMs?: number,
): Query<Answer<"get", Path>> {
  type Data = Answer<"get", Path>;
  const asked = JSON.stringify([route, params]);
  const [state, setState] = useState<{ asked?: string; data?: Data; error?: ApiError }>({});
  const [turn, setTurn] = useState(0);
  const reload = (): void => setTurn((last) => last + 1);

  useEffect(() => {
    shown.add(reload);
    return () => void shown.delete(reload);
  }, []);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const query = Object.fromEntries(Object.entries(params.query ?? {}).filter(([, value]) => value !== ""));
    const options = { params: { ...params, query }, signal };
    request(({ get }) => (get as (route: Path, options: object) => Promise<Data>)(route, options)).then(
      (data) => signal.aborted || setState({ asked, data }),
      (error: ApiError) => signal.aborted || setState((last) => ({ ...(last.asked === asked && last), asked, error })),
    );
    return () => leaving.abort();
  }, [asked, turn]);

  useEffect(() => {
    if (refreshMs === undefined || state.asked !== asked) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      reload();
    }, refreshMs);
    return () => clearInterval(timer);
  }, [asked, state, refreshMs]);

  return { ...(state.asked === asked && state), reload };
}

import { useEffect, useState } from "preact/hooks";
import { type ApiError, request } from "./request.js";

export interface Query<Answer> {
  /** The latest answer for this path. It outlasts a refresh that fails. */
  readonly data?: Answer;
  readonly error?: ApiError;
  reload(): void;
}

/** For what changes while it is watched. */
export const LIVE_MS = 5000;

/** `refreshMs` counts from each answer, so a slow server is never asked twice at once. A hidden tab does not ask. */
export function useQuery<Answer>(path: string, refreshMs?: number): Query<Answer> {
  const [state, setState] = useState<{ path?: string; data?: Answer; error?: ApiError }>({});
  const [turn, setTurn] = useState(0);
  const reload = (): void => setTurn((last) => last + 1);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    request<Answer>(path, { signal }).then(
      (data) => signal.aborted || setState({ path, data }),
      (error: ApiError) => signal.aborted || setState((last) => ({ ...(last.path === path && last), path, error })),
    );
    return () => leaving.abort();
  }, [path, turn]);

  useEffect(() => {
    if (refreshMs === undefined || state.path !== path) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      reload();
    }, refreshMs);
    return () => clearInterval(timer);
  }, [path, state, refreshMs]);

  return { ...(state.path === path && state), reload };
}

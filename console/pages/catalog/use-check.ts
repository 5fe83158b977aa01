import { useEffect, useState } from "preact/hooks";
import type { Answer, ApiError } from "../../../sdk/client/index.js";
import { request } from "../../api/request.js";
import type { Query } from "../../api/use-query.js";
import { rawBody } from "../raw-body.js";

export type Checked = Answer<"post", "/catalog/check">;

const PAUSE_MS = 300;

/** Checks the text once typing pauses. Until then `data` is the last answer, and `isCurrent` is false. */
export function useCheck(text: string): Query<Checked> & { readonly isCurrent: boolean } {
  const [state, setState] = useState<{ text?: string; data?: Checked; error?: ApiError }>({});
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const timer = setTimeout(() => {
      request((client) => client.post("/catalog/check", { ...rawBody(text), signal })).then(
        (data) => signal.aborted || setState({ text, data }),
        (error: ApiError) => signal.aborted || setState({ error }),
      );
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [text, turn]);
  return { ...state, isCurrent: state.text === text, reload: () => setTurn((last) => last + 1) };
}

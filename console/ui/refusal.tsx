import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Action } from "../api/use-action.js";

/** Why an action failed, if it did. */
export function Refusal({ of: { error } }: { readonly of: Action }): JSX.Element | null {
  const notice = useRef<HTMLParagraphElement>(null);
  // It may be at the end of a form that is longer than the screen.
  useLayoutEffect(() => void notice.current?.scrollIntoView({ block: "nearest" }), [error]);
  return error === undefined ? null : (
    <p ref={notice} class="notice bad" role="alert">
      {error}
    </p>
  );
}

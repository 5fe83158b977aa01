import type { JSX } from "preact";
import type { Action } from "../api/use-action.js";

/** Why an action failed, if it did. */
export function Refusal({ of: { error } }: { readonly of: Action }): JSX.Element | null {
  return error === undefined ? null : (
    <p class="notice bad" role="alert">
      {error}
    </p>
  );
}

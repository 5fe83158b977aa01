import type { JSX } from "preact";
import type { Action } from "../api/use-action.js";

export function ActionError({ of: { error } }: { readonly of: Action }): JSX.Element | null {
  return error ? (
    <p class="notice bad" role="alert">
      {error}
    </p>
  ) : null;
}

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { request } from "../api/request.js";
import { signIn } from "../api/session.js";
import { useAction } from "../api/use-action.js";

export function SignInPage({ notice }: { readonly notice: string | undefined }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const action = useAction();
  const error = action.busy ? undefined : (action.error ?? notice);
  useLayoutEffect(() => {
    document.title = "Sign in · Meterline";
    input.current?.focus();
  }, []);
  function submit(event: Event): void {
    event.preventDefault();
    const key = input.current?.value.trim() ?? "";
    void action.run(async () => {
      await request((client) => client.get("/keys/current"), key);
      signIn(key);
    });
  }
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={submit}>
        <span class="brand">Meterline</span>
        <h1>Sign in</h1>
        {error && (
          <p class="notice bad" role="alert">
            {error}
          </p>
        )}
        <div>
          <label for="key">API key</label>
          <input id="key" ref={input} type="password" autocomplete="current-password" required />
        </div>
        <button type="submit" class="primary" aria-disabled={action.busy}>
          Sign in
        </button>
        <p class="muted">
          To make a key, run <code>meterline keys create --scope read</code>. Changes need an admin key. This tab keeps
          it until you close it.
        </p>
      </form>
    </main>
  );
}

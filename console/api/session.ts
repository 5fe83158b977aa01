import { useLayoutEffect, useState } from "preact/hooks";

export interface Session {
  readonly key: string | null;
  /** Why the last one ended, where the user did not end it. */
  readonly notice?: string;
}

/** The key lasts as long as the tab. */
const STORED_AS = "meterline.key";

let session: Session = { key: sessionStorage.getItem(STORED_AS) };
const listeners = new Set<(session: Session) => void>();

function change(next: Session): void {
  session = next;
  for (const listener of listeners) listener(session);
}

export function currentKey(): string | null {
  return session.key;
}

export function signIn(key: string): void {
  sessionStorage.setItem(STORED_AS, key);
  change({ key });
}

export function signOut(notice?: string): void {
  sessionStorage.removeItem(STORED_AS);
  change({ key: null, notice });
}

export function useSession(): Session {
  const [current, setCurrent] = useState(session);
  useLayoutEffect(() => {
    listeners.add(setCurrent);
    return () => void listeners.delete(setCurrent);
  }, []);
  return current;
}

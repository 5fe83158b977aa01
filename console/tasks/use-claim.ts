import { useRef } from "preact/hooks";

/**
 * The API takes a name that is given again for a repeat: it adds nothing, and answers as if it had. A claim is false for
 * a name in `taken`, unless the same dialog sent it before, and its answer may have been lost.
 */
export function useClaim(taken: readonly string[]): (name: string, dialogId: string) => boolean {
  const sent = useRef(new Set<string>());
  return (name, dialogId) => {
    const claim = `${dialogId} ${name}`;
    if (!taken.includes(name)) sent.current.add(claim);
    return sent.current.has(claim);
  };
}

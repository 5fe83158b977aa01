import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const SHOWN_MS = 10_000;

let show: ((said: { text: string }) => void) | undefined;

/** Says what a change has done, whatever page follows it. */
export function announce(text: string): void {
  show?.({ text });
}

/** The region is always there, since a screen reader notices only what is added to one. */
export function Announcement(): JSX.Element {
  const [said, setSaid] = useState<{ text: string }>();
  useEffect(() => {
    show = setSaid;
    const timer = setTimeout(() => setSaid(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [said]);
  return (
    <div class="announcement" aria-live="polite">
      {said && <p>{said.text}</p>}
    </div>
  );
}

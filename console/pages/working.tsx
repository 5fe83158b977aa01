import type { ComponentChildren, JSX } from "preact";

interface WorkingProps {
  /** From 0 to 1. Without it, the bar only shows that work goes on. */
  readonly share?: number;
  readonly children: ComponentChildren;
}

export function Working({ share, children }: WorkingProps): JSX.Element {
  return (
    <div class="working">
      <p class="muted" role="status">
        {children}
      </p>
      {share === undefined ? (
        <progress key="endless" class="wide" aria-label="Progress" />
      ) : (
        <progress class="wide" aria-label="Progress" max={1} value={share} />
      )}
    </div>
  );
}

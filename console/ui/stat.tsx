import type { ComponentChildren, JSX } from "preact";

interface StatProps {
  readonly label: string;
  readonly value: string;
  readonly unit?: string | null;
  readonly note?: ComponentChildren;
}

/** One headline figure, in a `<dl class="stats">`. */
export function Stat({ label, value, unit, note }: StatProps): JSX.Element {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd class="value">
        {value} {unit && <small>{unit}</small>}
      </dd>
      {note && <dd class="muted">{note}</dd>}
    </div>
  );
}

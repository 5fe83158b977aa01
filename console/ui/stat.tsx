import type { ComponentChildren, JSX } from "preact";

interface StatProps {
  readonly label: string;
  readonly value: string;
  readonly unit?: string | null;
  readonly note?: ComponentChildren;
}

/** More characters than this would break in a narrow card. */
const MOST_LARGE = 11;

/** One headline figure, in a `<dl class="stats">`. */
export function Stat({ label, value, unit, note }: StatProps): JSX.Element {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd class={value.length > MOST_LARGE ? "value long" : "value"}>
        {value} {unit && <small>{unit}</small>}
      </dd>
      {note && <dd class="muted">{note}</dd>}
    </div>
  );
}

import type { ComponentChildren, JSX } from "preact";

/** Named values. One that is null, undefined, false or empty is left out. */
export function Fields({ of }: { readonly of: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  const given = Object.entries(of).filter(([, value]) => value || value === 0);
  return (
    <dl class="fields">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

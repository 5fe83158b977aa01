import type { ComponentChildren, JSX } from "preact";

interface PanelProps {
  readonly title?: string;
  readonly note?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Panel({ title, note, actions, children }: PanelProps): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      {title && (
        <header>
          <div>
            <h2>{title}</h2>
            {note && <p class="muted">{note}</p>}
          </div>
          {actions}
        </header>
      )}
      {children}
    </section>
  );
}

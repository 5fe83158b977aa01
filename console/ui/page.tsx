import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";

interface PageProps {
  readonly title: string;
  readonly subtitle?: ComponentChildren;
  readonly parent?: readonly [label: string, href: string];
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Page({ title, subtitle, parent, actions, children }: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Meterline`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div>
          {parent && (
            <a class="parent" href={parent[1]}>
              {parent[0]}
            </a>
          )}
          <h1>{title}</h1>
          {subtitle && <p class="muted">{subtitle}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {children}
    </>
  );
}

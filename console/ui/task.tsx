import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useCanWrite } from "../api/access.js";
import { randomId } from "../api/send-once.js";
import { useAction } from "../api/use-action.js";
import { reloadQueries } from "../api/use-query.js";
import { type Filters, useViewState } from "../route.js";
import { announce } from "./announcement.js";
import { Refusal } from "./refusal.js";
import { TaskField, type TaskInput } from "./task-field.js";

/** What to tell the user, where to go on, or what the dialog is to show. */
export interface Outcome {
  readonly said?: string;
  readonly goTo?: string;
  readonly shown?: ComponentChildren;
}

interface TaskProps {
  /** In the address, while its dialog is open. */
  readonly name: string;
  readonly label: string;
  /** By default the label. */
  readonly title?: string;
  readonly primary?: boolean;
  readonly inputs?: readonly TaskInput[] | ((values: Filters) => readonly TaskInput[]);
  readonly initial?: Filters;
  /** What the change would do, which is shown before it can be confirmed. */
  readonly preview?: (values: Filters) => Promise<ComponentChildren>;
  readonly confirm: string;
  /** An empty value is undefined. `id` is the same for each attempt in one dialog, so a second one adds nothing. */
  readonly act: (values: Filters, id: string) => Promise<Outcome>;
  readonly children?: ComponentChildren;
}

/** A button for one change, with its form in a dialog. A key that only reads sees neither. */
export function Task(props: TaskProps): JSX.Element | null {
  const [open, setOpen] = useViewState("do");
  if (!useCanWrite()) return null;
  return (
    <>
      <button
        type="button"
        class={props.primary ? "primary" : undefined}
        aria-haspopup="dialog"
        onClick={() => setOpen(props.name)}
      >
        {props.label}
      </button>
      {open === props.name && <TaskDialog {...props} onClosed={() => setOpen("")} />}
    </>
  );
}

function TaskDialog(props: TaskProps & { readonly onClosed: () => void }): JSX.Element {
  const { label, title = label, inputs = [], preview, confirm, act, onClosed, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const headingId = useId();
  const [id] = useState(randomId);
  // The page behind it goes on refreshing, and must not change a figure that the user has read.
  const [initial] = useState(props.initial);
  const [typed, setTyped] = useState<Filters>({});
  const [step, setStep] = useState<{ name: "form" | "preview" | "done"; shown?: ComponentChildren }>({ name: "form" });
  const entered = { ...initial, ...typed };
  const fields = typeof inputs === "function" ? inputs(entered) : inputs;
  const textOf = ({ name, choices }: TaskInput): string => entered[name] ?? choices?.[0]?.[0] ?? "";
  const action = useAction(fields);
  const isBeforePreview = preview !== undefined && step.name === "form";

  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Never on the button that confirms, which a second Enter would press.
  useLayoutEffect(() => {
    const first = step.name === "form" ? dialog.current?.querySelector<HTMLElement>("input, select, textarea") : null;
    (first ?? heading.current)?.focus();
  }, [step.name]);

  function close(): void {
    dialog.current?.close();
    onClosed();
  }
  async function advance(): Promise<void> {
    const given = fields.map((input) => [input.name, (typed[input.name]?.trim() ?? textOf(input)) || undefined]);
    const values: Filters = Object.fromEntries(given);
    if (isBeforePreview) return setStep({ name: "preview", shown: await preview(values) });
    const { said, goTo, shown } = await act(values, id);
    if (said) announce(said);
    if (shown) setStep({ name: "done", shown });
    else close();
    if (goTo) location.assign(goTo);
    else reloadQueries();
  }
  function back(): void {
    if (action.busy) return;
    action.clear();
    if (step.name === "preview") setStep({ name: "form" });
    else close();
  }

  return (
    <dialog
      ref={dialog}
      class="task"
      aria-labelledby={headingId}
      onCancel={(event) => action.busy && event.preventDefault()}
      onClose={onClosed}
    >
      <h2 id={headingId} ref={heading} tabIndex={-1}>
        {title}
      </h2>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (step.name !== "done") void action.run(advance);
        }}
      >
        {step.name === "form" ? children : step.shown}
        {step.name === "form" && fields.length > 0 && (
          <div class="task-fields">
            {fields.map((input) => (
              <TaskField
                key={input.name}
                input={input}
                value={textOf(input)}
                onChange={(value) => setTyped((last) => ({ ...last, [input.name]: value }))}
              />
            ))}
          </div>
        )}
        <Refusal of={action} />
        {action.busy && <progress class="wide" aria-label="Working" />}
        <div class="actions">
          <button type="button" aria-disabled={action.busy} onClick={back}>
            {step.name === "preview" ? "Go back" : "Close"}
          </button>
          {step.name !== "done" && (
            <button type="submit" class="primary" aria-disabled={action.busy}>
              {isBeforePreview ? "Preview" : confirm}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

import type { JSX } from "preact";
import { useId } from "preact/hooks";
import type { Labelled } from "../format/problems.js";

export interface TaskInput extends Labelled {
  readonly type?: "date" | "datetime-local" | "decimal" | "lines" | "code";
  /** Makes it a choice of one of these. */
  readonly choices?: readonly (readonly [value: string, label: string])[];
  readonly required?: boolean;
  readonly help?: string;
  /** It takes a row to itself. */
  readonly wide?: boolean;
}

interface TaskFieldProps {
  readonly input: TaskInput;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

export function TaskField({ input, value, onChange }: TaskFieldProps): JSX.Element {
  const { label, type, choices, required, help, wide } = input;
  const id = useId();
  const onInput = (event: Event): void => onChange((event.currentTarget as HTMLInputElement).value);
  const control = { id, value, required, onInput, "aria-describedby": help && `${id}-help` };
  const isTall = type === "lines" || type === "code";
  return (
    <div class={wide || isTall ? "wide" : undefined}>
      <label for={id} class={required ? "required" : undefined}>
        {label}
      </label>
      {choices ? (
        <select {...control}>
          {choices.map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      ) : isTall ? (
        <textarea {...control} rows={type === "code" ? 12 : 3} spellcheck={false} />
      ) : (
        <input
          {...control}
          type={(type === "decimal" ? "text" : type) as "text"}
          inputMode={type === "decimal" ? "decimal" : undefined}
          autocomplete="off"
          spellcheck={false}
        />
      )}
      {help && (
        <p id={`${id}-help`} class="muted">
          {help}
        </p>
      )}
    </div>
  );
}

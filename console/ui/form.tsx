import type { JSX } from "preact";
import { useId } from "preact/hooks";
import type { Labelled } from "../format/problems.js";
import { sentence } from "../format/words.js";
import type { Filters } from "../route.js";

export interface Input extends Labelled {
  readonly type?: "date" | "number";
  readonly hint?: string;
  /** Makes it a choice of one of these, or of any. */
  readonly options?: readonly string[];
}

interface FormProps {
  readonly inputs: readonly Input[];
  readonly values?: Filters;
  readonly submit: string;
  readonly onSubmit: (values: Filters) => void;
}

export function Form({ inputs, values = {}, submit, onSubmit }: FormProps): JSX.Element {
  const id = useId();
  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        const given = [...new FormData(event.currentTarget)].filter(([, value]) => value !== "");
        onSubmit(Object.fromEntries(given) as Filters);
      }}
    >
      {inputs.map(({ name, label, type, hint, options }) => {
        const control = { id: `${id}-${name}`, name, ref: showing(values[name] ?? "") };
        return (
          <div key={name}>
            <label for={control.id}>{label}</label>
            {options ? (
              <select {...control}>
                <option value="">Any</option>
                {options.map((option) => (
                  <option key={option} value={option}>
                    {sentence(option)}
                  </option>
                ))}
              </select>
            ) : (
              <input {...control} type={type as "text"} placeholder={hint} autocomplete="off" spellcheck={false} />
            )}
          </div>
        );
      })}
      <button type="submit" class="primary">
        {submit}
      </button>
    </form>
  );
}

const shown = new WeakMap<Element, string>();

/** Sets a control when its given value changes, as on Back, and otherwise leaves it to the user. */
function showing(value: string): (control: HTMLInputElement | HTMLSelectElement | null) => void {
  return (control) => {
    if (control === null || shown.get(control) === value) return;
    shown.set(control, value);
    control.value = value;
  };
}

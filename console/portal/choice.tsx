import type { JSX } from "preact";
import { TaskField } from "../ui/task-field.js";

interface ChoiceProps {
  readonly label: string;
  readonly value: string;
  readonly choices: readonly (readonly [value: string, label: string])[];
  readonly onChoose: (value: string) => void;
}

export function Choice({ label, value, choices, onChoose }: ChoiceProps): JSX.Element {
  return <TaskField input={{ name: label, label, choices }} value={value} onChange={onChoose} />;
}

import { useRef, useState } from "preact/hooks";
import { inWords, type Labelled } from "../format/problems.js";

export interface Action {
  readonly busy: boolean;
  readonly error: string | undefined;
  /** Does nothing while the last one runs, or for the second click of a double click. */
  run(work: () => Promise<void>): Promise<void>;
  clear(): void;
}

/** A quick server has answered the first click before the second one comes. */
let click: MouseEvent | undefined;
addEventListener(
  "click",
  (event) => {
    click = event;
    setTimeout(() => {
      click = undefined;
    });
  },
  { capture: true },
);

/** A refusal names the `inputs` by their labels. */
export function useAction(inputs: readonly Labelled[] = []): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const running = useRef(false);
  async function run(work: () => Promise<void>): Promise<void> {
    if (running.current || (click?.detail ?? 0) > 1) return;
    running.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: inWords(error as Error, inputs) });
    } finally {
      running.current = false;
    }
  }
  return { busy: state.busy, error: state.error, run, clear: () => setState({ busy: running.current }) };
}

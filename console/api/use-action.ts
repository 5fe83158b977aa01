import { useState } from "preact/hooks";

export interface Action {
  readonly busy: boolean;
  readonly error: string | undefined;
  /** Does nothing while the last one runs, so a double click asks once. */
  run(work: () => Promise<void>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(work: () => Promise<void>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: (error as Error).message });
    }
  }
  return { busy: state.busy, error: state.error, run };
}

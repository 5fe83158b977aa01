import type { Signal } from "../enforcement/signal.js";

export interface RecordedSignals {
  /** Give this to `createEnforcer`. */
  readonly onSignal: (signal: Signal) => void;
  readonly signals: readonly Signal[];
  types(): Signal["type"][];
}

export function recordSignals(): RecordedSignals {
  const signals: Signal[] = [];
  return { signals, onSignal: (signal) => void signals.push(signal), types: () => signals.map(({ type }) => type) };
}

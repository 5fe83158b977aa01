import type { Fact } from "./fact.js";

/** Where every lane stood at one moment. */
export interface Checkpoint {
  readonly environmentId: string;
  readonly topic: string;
  readonly epoch: number;
  /** The last sequence that each lane has issued. */
  readonly lanes: readonly { readonly lane: number; readonly sequence: number }[];
  /** When this epoch began, the lane's facts after this sequence became void. */
  readonly restores: readonly { readonly epoch: number; readonly lane: number; readonly afterSequence: number }[];
}

export interface FactPage {
  readonly data: readonly Fact[];
  readonly next: string | null;
  /** The epoch whose history these facts are. Each has the epoch in which it was made, which may be earlier. */
  readonly epoch: number;
}

/**
 * The last sequence of a lane that the present history shares with the one of an earlier epoch. An epoch that was itself
 * lost in a restore has left no record of where it began, so nothing of it is trusted.
 */
export function sharedSequence({ restores }: Checkpoint, lane: number, epoch: number): number {
  if (epoch > 1 && !restores.some((restore) => restore.epoch === epoch)) return 0;
  const later = new Set(restores.map((restore) => restore.epoch).filter((other) => other > epoch));
  const points = [...later].map(
    (other) => restores.find((restore) => restore.epoch === other && restore.lane === lane)?.afterSequence ?? 0,
  );
  return Math.min(...points);
}

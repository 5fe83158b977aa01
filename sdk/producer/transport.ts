export interface Fault {
  readonly code: string;
  readonly message: string;
}

/** What became of one try at a batch. */
export type Outcome =
  /** Every event is in the log, except those refused, by their index. */
  | { readonly kind: "answered"; readonly refused: ReadonlyMap<number, Fault> }
  /** Some may be in the log. Sending them again only makes duplicates. */
  | { readonly kind: "unavailable"; readonly message: string; readonly retryAfterMs?: number }
  | { readonly kind: "tooLarge" }
  /** Trying again cannot help. */
  | { readonly kind: "refused"; readonly fault: Fault };

export interface Transport {
  /** Takes each event as JSON text. A throw counts as `unavailable`. */
  deliver(events: readonly string[]): Promise<Outcome>;
  close(): Promise<void>;
}

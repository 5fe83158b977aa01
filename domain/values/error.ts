/** A refusal that a user can act on. `code` is stable; the message is for people. */
export class MeterlineError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
    this.name = "MeterlineError";
  }
}

/** A broken invariant throws, in production too: going on could bill wrongly. */
export function invariant(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`Broken invariant: ${message}`);
}

/** A number from a Kafka broker, a SQLSTATE from Postgres, or a name from Meterline or the system. */
export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | undefined)?.code;
}

/** Node reports a refused connection to several addresses as an AggregateError with no message. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.message === "") return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}

/** What stops a consumer, since trying again cannot help. */
export class FactsError extends Error {
  override readonly name = "FactsError";

  constructor(
    /** Stable, unlike the message. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

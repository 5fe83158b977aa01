import type Stripe from "stripe";
import { MeterlineError } from "../../domain/values/index.js";
import type { Clock } from "../clock.js";
import type { StripeSettings } from "../config/config.js";

export type { Stripe };

const TIMEOUT_MS = 15_000;
/** Stripe allows 25 requests a second in a sandbox and on each endpoint, and 100 in all in live mode. */
const REQUESTS_PER_SECOND = 20;

/** What to do about a call that failed. */
export interface StripeFault {
  /** Stripe said no to the request itself, and did nothing. Otherwise it is an outage, and the outcome is unknown. */
  readonly refused: boolean;
  /** Stripe kept this failure under the idempotency key, and will repeat it for as long as it has the key. */
  readonly replayed: boolean;
  readonly message: string;
}

/** Stripe's SDK, loaded on first use, and kept within Stripe's rate. It leaves retries to its caller. */
export class StripeClient {
  #sdk: Promise<Stripe> | undefined;
  #turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly settings: StripeSettings,
    private readonly clock: Clock,
  ) {}

  /** Resolves with the SDK when one more request may be made. */
  async next(): Promise<Stripe> {
    this.#sdk ??= this.#load();
    const turn = this.#turn;
    this.#turn = turn.then(() => this.clock.sleep(1000 / REQUESTS_PER_SECOND));
    await turn;
    return this.#sdk;
  }

  async #load(): Promise<Stripe> {
    const { default: Sdk } = await import("stripe");
    const { secretKey, apiUrl } = this.settings;
    const options = { timeout: TIMEOUT_MS, maxNetworkRetries: 0, telemetry: false };
    if (apiUrl === undefined) return new Sdk(secretKey, options);
    const { hostname, port, protocol } = new URL(apiUrl);
    const isPlain = protocol === "http:";
    return new Sdk(secretKey, {
      ...options,
      host: hostname.replace(/^\[|\]$/g, ""),
      port: port || (isPlain ? 80 : 443),
      protocol: isPlain ? "http" : "https",
    });
  }
}

/** A wrong key, a missing permission and a rate limit are no fault of the request, so they count as an outage. */
export function stripeFaultOf(error: unknown): StripeFault | undefined {
  const { type, statusCode, headers, message, code } = error as Partial<Stripe.errors.StripeError>;
  if (!type?.startsWith("Stripe")) return undefined;
  return {
    refused: type === "StripeInvalidRequestError" || type === "StripeCardError",
    replayed: headers?.["idempotent-replayed"] === "true" || type === "StripeIdempotencyError",
    // Its message would quote a part of the key.
    message:
      statusCode === 401 ? "Stripe refuses STRIPE_SECRET_KEY" : message || code || `Stripe answered ${statusCode}`,
  };
}

/** The event, if Stripe signed these very bytes within the last five minutes. */
export async function verifiedEvent(body: string, signature: string | undefined, secret: string): Promise<unknown> {
  const { default: Sdk } = await import("stripe");
  try {
    return Sdk.webhooks.constructEvent(body, signature ?? "", secret);
  } catch (error) {
    if (!(error instanceof Sdk.errors.StripeSignatureVerificationError)) {
      throw new MeterlineError("malformed", "The body is not an event of Stripe's");
    }
    // The SDK's message can tell a stranger how the secret ends.
    throw new MeterlineError("invalidSignature", "Stripe-Signature is missing, too old, or not made with the secret");
  }
}

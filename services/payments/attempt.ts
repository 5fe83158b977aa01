import { type Stripe, type StripeClient, stripeFaultOf } from "../../infra/payments/stripe-client.js";
import type { Push, PushClaim } from "../../store/payments/index.js";
import type { Runtime } from "../runtime/index.js";

interface Listed {
  readonly id: string;
  readonly created?: number;
  readonly metadata?: Stripe.Metadata | null;
}

type Paging = { limit: number; starting_after?: string };
type List<Item> = (stripe: Stripe, paging: Paging) => Promise<{ data: Item[]; has_more: boolean }>;

/** Allows for clocks that differ. */
const MARGIN_SECONDS = 86_400;

/**
 * One attempt at a push. An idempotency key covers only a repeat within about a day, so every attempt first looks in
 * Stripe for what earlier ones made, by the push's id in the metadata. It uses lists, since Stripe's search lags.
 */
export class Attempt {
  readonly push: Push;
  readonly metadata: { readonly meterline_id: string };

  constructor(
    readonly runtime: Runtime,
    readonly claim: PushClaim,
    private readonly client: StripeClient,
    private readonly signal: AbortSignal,
  ) {
    this.push = claim.push;
    this.metadata = { meterline_id: claim.push.id };
  }

  /** The SDK, for one request. */
  async stripe(): Promise<Stripe> {
    const stripe = await this.client.next();
    this.signal.throwIfAborted();
    await this.claim.renew();
    return stripe;
  }

  /** The options of a request that changes something. `step` names it within the push. */
  once(...step: readonly (string | number)[]): Stripe.RequestOptions {
    return { idempotencyKey: ["meterline", this.push.id, this.push.key_round, ...step].join(":") };
  }

  /** A list has the newest first, and is read back to `sinceUs`. */
  async all<Item extends Listed>(list: List<Item>, sinceUs = 0): Promise<Item[]> {
    const items: Item[] = [];
    for (let paging: Paging = { limit: 100 }; ; ) {
      const { data, has_more } = await list(await this.stripe(), paging);
      items.push(...data);
      const last = data.at(-1);
      if (!has_more || !last || (last.created ?? Infinity) < sinceUs / 1e6 - MARGIN_SECONDS) return items;
      paging = { ...paging, starting_after: last.id };
    }
  }

  /** What earlier attempts made. A first attempt looks only in case the database went back, so it can do without. */
  async made<Item extends Listed>(list: List<Item>, sinceUs?: number): Promise<Item[]> {
    try {
      return (await this.all(list, sinceUs)).filter(({ metadata }) => metadata?.meterline_id === this.push.id);
    } catch (error) {
      if (this.push.attempts === 1 && stripeFaultOf(error)?.refused) return [];
      throw error;
    }
  }
}

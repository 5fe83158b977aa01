import { createHmac, randomUUID } from "node:crypto";
import { expect } from "vitest";
import { formatInstant, SECOND_US } from "../../domain/values/index.js";
import { StripeClient } from "../../infra/payments/stripe-client.js";
import { pushNext } from "../../services/payments/push-next.js";
import { queueTopUps, raiseDeclined } from "../../store/payments/index.js";
import { call, catalogOf, PER_UNIT, startBooks } from "../invoicing/invoicing-fixtures.js";
import type { Answer, MeterlineApi } from "../support/api.js";
import { SECRET_KEY, type StripeObject, startStripeSimulator } from "./stripe-simulator.js";

export const WEBHOOK_SECRET = "whsec_simulated";
const CURRENCIES = ["USD", "JPY", "KWD", "ISK", "MGA"];

/** A plan for each currency. The webhook's secret is missing, so deliveries are queued and nothing is sent. */
export const catalogWith = (invoicing: object = {}) =>
  catalogOf(Object.fromEntries(CURRENCIES.map((currency) => [currency, { currency, charges: { calls: PER_UNIT } }])), {
    taxes: { vat: { name: "VAT", percent: "19" } },
    invoicing: { finalize: "manual", ...invoicing },
    webhooks: [{ url: "http://127.0.0.1/hook", secretEnv: "METERLINE_WEBHOOK_UNSET" }],
  });

export const stripeVariables = (url: string) => ({
  STRIPE_SECRET_KEY: SECRET_KEY,
  STRIPE_WEBHOOK_SECRET: WEBHOOK_SECRET,
  STRIPE_API_URL: url,
  METERLINE_LOG_LEVEL: "silent",
});

export function signatureOf(body: string, secret = WEBHOOK_SECRET, seconds = Math.floor(Date.now() / 1000)): string {
  return `t=${seconds},v1=${createHmac("sha256", secret).update(`${seconds}.${body}`).digest("hex")}`;
}

/** The invoicer's steps for Stripe, taken one at a time and at no set rate, and Stripe's webhooks. */
export function collectorOf(api: MeterlineApi, url: string) {
  const { runtime } = api;
  const client = new StripeClient({ secretKey: SECRET_KEY, apiUrl: url }, { ...runtime.clock, sleep: async () => {} });
  const step = () => pushNext(runtime, client, new AbortController().signal);
  const wait = (seconds: number) => api.setTime(formatInstant(runtime.clock.nowUs() + seconds * SECOND_US));
  return {
    step,
    wait,
    /** Lets this time pass, and pushes until nothing is due or an attempt fails. */
    async collect(seconds = 0) {
      wait(seconds);
      await queueTopUps(runtime);
      while (await step());
      await raiseDeclined(runtime);
    },
    tell(type: string, object: StripeObject, id = `evt_${randomUUID()}`) {
      const body = JSON.stringify({ id, object: "event", type, data: { object } }, null, 2);
      return api.post("/webhooks/stripe", body, { key: null, headers: { "stripe-signature": signatureOf(body) } });
    },
    payments: async (invoice: { id: string }) => (await api.get(`/invoices/${invoice.id}/payments`)).body,
    statusOf: async (invoice: { id: string }) => (await api.get(`/invoices/${invoice.id}`)).body.paymentStatus,
    async notices(type: string, customer: string): Promise<Answer["body"][]> {
      const { data } = (await api.get("/webhooks/deliveries?limit=1000")).body;
      return data
        .filter((each: Answer["body"]) => each.type === type && each.payload.data.customer === customer)
        .map(({ id, payload }: Answer["body"]) => ({ id, ...payload.data }));
    },
  };
}

/** It is April 2026, and no invoicer runs. */
export async function openShop(variablesFor: (stripeUrl: string) => Record<string, string>) {
  const stripe = await startStripeSimulator();
  const books = await startBooks({ env: variablesFor(stripe.url), catalog: catalogWith() });
  books.setTime("2026-04-02");
  let count = 0;
  return {
    ...books,
    ...collectorOf(books, stripe.url),
    stripe,
    /** A new subscriber, who is in Stripe too. */
    async customer({ plan = "USD", method = "pm_card", billing = {} } = {}) {
      const [name, id] = [`customer-${++count}`, stripe.addCustomer(method || undefined)];
      const answers = [
        await books.put(`/customers/${name}`, { billing: { stripeCustomerId: id, ...billing } }),
        await books.post(`/customers/${name}/subscriptions`, { plan, start: "2026-01-01" }),
      ];
      expect(answers.map(({ status }) => status)).toEqual([200, 201]);
      return {
        name,
        id,
        inStripe: (object = "invoice") => stripe.all(object, { customer: id }),
        /** Finalizes a month, after sending this usage in that month or an earlier one. */
        async bill(month: string, quantity: number | string, usedIn = month) {
          await books.send([call(name, `${usedIn}-05`, quantity)]);
          return books.finalize(name, `${month}-01`);
        },
      };
    },
    async stop() {
      await books.stop();
      await stripe.stop();
    },
  };
}

export type Shop = Awaited<ReturnType<typeof openShop>>;

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const SECRET_KEY = "sk_test_simulated";

// biome-ignore lint/suspicious/noExplicitAny: objects are read as Stripe's JSON would be
export type StripeObject = Record<string, any>;
type Answer = { status: number; body: StripeObject };

/** `lost`: it takes effect, and the answer is a gateway's error. `failed`: a 500 that is kept under its key. */
export type Mishap = "down" | "busy" | "lost" | "failed";

class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly error: StripeObject,
  ) {
    super(error.message);
  }
}

function refuse(message: string, status = 400): never {
  throw new Refusal(status, { type: "invalid_request_error", message });
}

/** The part of Stripe that Meterline calls, with what localstripe lacks: idempotency keys, credit notes and faults. */
export async function startStripeSimulator() {
  const objects: StripeObject[] = [];
  const keys = new Map<string, Answer & { request: string }>();
  const requests: string[] = [];
  const all = (object: string, where: StripeObject = {}) =>
    objects.filter((each) => each.object === object && Object.entries(where).every(([k, v]) => !v || each[k] === v));
  const one = (object: string, id = "none") => all(object, { id })[0] ?? refuse(`No such ${object}: '${id}'`, 404);
  let made = 0;
  function add(object: string, prefix: string, fields: StripeObject): StripeObject {
    const created = { id: `${prefix}_${++made}`, object, created: Math.floor(Date.now() / 1000), ...fields };
    objects.unshift(created);
    return created;
  }

  function list(object: string, { limit = 10, starting_after, ...where }: StripeObject): StripeObject {
    if (where.customer) one("customer", where.customer);
    const found = all(object, where);
    const rest = found.slice(found.findIndex(({ id }) => id === starting_after) + 1);
    return { object: "list", data: rest.slice(0, Number(limit)), has_more: rest.length > Number(limit) };
  }
  function credit(customer: string, fields: StripeObject): StripeObject {
    one("customer", customer).balance += fields.amount;
    return add("customer_balance_transaction", "cbtxn", { ...fields, customer });
  }
  function addItem(fields: StripeObject): StripeObject {
    const invoice = one("invoice", fields.invoice);
    if (invoice.status !== "draft") refuse("Items can be added only to a draft");
    if (invoice.currency !== fields.currency) refuse("The currencies differ");
    if (all("invoiceitem", { invoice: invoice.id }).length === 250) refuse("An invoice has at most 250 items");
    invoice.total += fields.amount;
    return add("invoiceitem", "ii", fields);
  }
  function finalize(invoice: StripeObject, fields: StripeObject): StripeObject {
    if (invoice.status !== "draft") refuse("This invoice is already finalized");
    const customer = one("customer", invoice.customer);
    const due = Math.max(invoice.total + customer.balance, 0);
    customer.balance += invoice.total - due;
    return Object.assign(invoice, fields, { amount_remaining: due, status: due === 0 ? "paid" : "open" });
  }
  function addCreditNote(fields: StripeObject): StripeObject {
    const invoice = one("invoice", fields.invoice);
    if (invoice.status !== "open" && invoice.status !== "paid") refuse(`The invoice is ${invoice.status}`);
    const credited = invoice.pre_payment_credit_notes_amount + invoice.post_payment_credit_notes_amount;
    if (fields.amount <= 0 || fields.amount > invoice.total - credited) refuse("The amount exceeds the invoice's");
    const before = Math.min(fields.amount, invoice.amount_remaining);
    const after = fields.amount - before;
    if (after !== (fields.credit_amount ?? 0)) refuse("credit_amount must equal the post_payment_amount");
    invoice.pre_payment_credit_notes_amount += before;
    invoice.post_payment_credit_notes_amount += after;
    invoice.amount_remaining -= before;
    if (invoice.amount_remaining === 0) invoice.status = "paid";
    const { customer } = invoice;
    const note = add("credit_note", "cn", { ...fields, customer, status: "issued", pre_payment_amount: before });
    if (after > 0) credit(customer, { amount: -after, credit_note: note.id });
    return note;
  }
  function charge(fields: StripeObject): StripeObject {
    if (fields.amount < 50) refuse("Amount must be at least $0.50 usd");
    const status = { pm_declined: "requires_payment_method", pm_debit: "processing" }[fields.payment_method as string];
    const intent = add("payment_intent", "pi", { ...fields, status: status ?? "succeeded" });
    if (fields.payment_method !== "pm_declined") return intent;
    intent.last_payment_error = { message: "Your card was declined." };
    throw new Refusal(402, { type: "card_error", ...intent.last_payment_error, payment_intent: intent });
  }

  const draft = { status: "draft", total: 0, pre_payment_credit_notes_amount: 0, post_payment_credit_notes_amount: 0 };
  const routes: Record<string, (fields: StripeObject, id: string) => StripeObject> = {
    "GET customers/ID": (_, id) => one("customer", id),
    "GET customers/ID/balance_transactions": (query, customer) =>
      list("customer_balance_transaction", { ...query, customer }),
    "POST customers/ID/balance_transactions": (fields, id) => credit(id, fields),
    "GET payment_methods": (query) => list("payment_method", query),
    "GET invoices": (query) => list("invoice", query),
    "POST invoices": (fields) => one("customer", fields.customer) && add("invoice", "in", { ...fields, ...draft }),
    "GET invoices/ID": (_, id) => one("invoice", id),
    "POST invoices/ID": (fields, id) => Object.assign(one("invoice", id), fields),
    "GET invoices/ID/lines": (query, invoice) => list("invoiceitem", { ...query, invoice }),
    "POST invoices/ID/finalize": (fields, id) => finalize(one("invoice", id), fields),
    "POST invoiceitems": addItem,
    "GET credit_notes": (query) => list("credit_note", query),
    "POST credit_notes": addCreditNote,
    "GET payment_intents": (query) => list("payment_intent", query),
    "GET payment_intents/ID": (_, id) => one("payment_intent", id),
    "POST payment_intents": charge,
  };

  function run(route: string, fields: StripeObject, id: string): Answer {
    try {
      const body = (routes[route] ?? refuse(`Unrecognized request URL (${route})`, 404))(fields, id);
      return { status: 200, body: structuredClone(body) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { status: error.status, body: { error: structuredClone(error.error) } };
    }
  }
  const failure = (status: number, type = "api_error"): Answer => ({
    status,
    body: { error: { type, message: `Stripe answered ${status}` } },
  });

  const server = createServer(async (request, response) => {
    const url = new URL(request.url as string, "http://simulator");
    const [, , collection, id, action] = url.pathname.split("/");
    const route = `${request.method} ${[collection, id && "ID", action].filter(Boolean).join("/")}`;
    const form = (await text(request)) || url.search;
    requests.push(route);
    const mishap = await simulator.mishap(route);
    const key = request.headers["idempotency-key"] as string | undefined;
    const kept = key === undefined ? undefined : keys.get(key);
    let answer: Answer;
    if (request.headers.authorization !== `Bearer ${SECRET_KEY}`) answer = failure(401);
    else if (mishap === "down" || mishap === "busy") answer = failure(mishap === "down" ? 503 : 429);
    else if (kept && kept.request !== url.pathname + form) answer = failure(400, "idempotency_error");
    else if (kept) {
      answer = kept;
      response.setHeader("idempotent-replayed", "true");
    } else {
      answer = mishap === "failed" ? failure(500) : run(route, fieldsOf(form), id ?? "");
      if (key !== undefined) keys.set(key, { ...answer, request: url.pathname + form });
    }
    if (mishap === "lost") answer = failure(504);
    response.writeHead(answer.status, { "content-type": "application/json" }).end(JSON.stringify(answer.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const simulator = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    all,
    add,
    /** Decides what befalls each request. */
    mishap: (_route: string): Mishap | undefined | Promise<Mishap | undefined> => undefined,
    forgetKeys: () => keys.clear(),
    addCustomer: (method?: string): string =>
      add("customer", "cus", { balance: 0, invoice_settings: { default_payment_method: method ?? null } }).id,
    pay: (invoice: StripeObject) => Object.assign(invoice, { status: "paid", amount_remaining: 0 }),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
  return simulator;
}

function fieldsOf(form: string): StripeObject {
  const fields: StripeObject = {};
  for (const [name, value] of new URLSearchParams(form)) {
    const key = /^metadata\[(.+)\]$/.exec(name)?.[1];
    if (key) fields.metadata = { ...fields.metadata, [key]: value };
    else if (name.endsWith("amount")) fields[name] = /^-?\d+$/.test(value) ? Number(value) : refuse("Invalid integer");
    else fields[name] = { true: true, false: false }[value] ?? value;
  }
  return fields;
}

export type StripeSimulator = Awaited<ReturnType<typeof startStripeSimulator>>;

import { expect, onTestFinished } from "vitest";
import { literal } from "../../infra/clickhouse/clickhouse.js";
import type { Runtime } from "../../services/runtime/index.js";
import { replaysSettled } from "../../store/replay/index.js";
import { startContracts } from "../contracts/contract-fixtures.js";
import { unit } from "../cycles/cycle-fixtures.js";
import type { MeterlineOptions } from "../support/meterline.js";

/** In all that is to be erased, and in nothing else. */
export const SECRET = "hush";

const CHARGES = {
  calls: {
    groupBy: ["model"],
    ...unit(1),
    prices: [{ where: { model: "large" }, ...unit(3) }],
    cost: unit("0.5"),
  },
  users: unit(2),
  cores: { ...unit(1), groupBy: ["region"] },
};

export const catalogOf = (more: object = {}, charges: object = {}) => ({
  currency: "USD",
  meters: {
    calls: { event: "call", aggregation: "sum", value: "tokens" },
    users: { event: "call", aggregation: "countUnique", unique: "user" },
    cores: { event: "machine", aggregation: "timeWeighted", resource: "machine" },
  },
  plans: {
    open: { charges: { ...CHARGES, ...charges } },
    pro: { fee: "10", charges: { ...CHARGES, ...charges } },
  },
  defaultPlan: "open",
  invoicing: { finalize: "manual" },
  ...more,
});

/** At noon on a day of 2026. Only acme's have secrets. */
export function call(id: string, day: string, tokens: unknown, more: object = {}, customer = "acme") {
  const mark = customer === "acme" ? SECRET : "kept";
  const properties = { tokens, model: `${mark}-model`, user: `${mark}-user`, [`${mark}-key`]: 1, ...more };
  return { id, customer, type: "call", time: `2026-${day}T12:00:00Z`, properties };
}

export function machine(id: string, day: string, quantity: number, mark = SECRET) {
  const properties = { machine: `${mark}-machine`, region: `${mark}-region` };
  return { id, customer: "acme", type: "machine", time: `2026-${day}T00:00:00Z`, quantity, properties };
}

/** The tables that have the text, in ClickHouse too. The ledger's copies of final invoices count as `invoices`. */
export async function holdersOf({ db }: Runtime, text = SECRET): Promise<string[]> {
  const tables = await db.query<{ name: string }>(
    `select relname::text as name from pg_class
     where relnamespace = current_schema()::regnamespace and relkind in ('r', 'p') and not relispartition`,
  );
  const nameOf = (name: string) =>
    name === "ledger_changes"
      ? "case name when 'numbered_invoices' then 'invoices' else 'ledger: ' || name end"
      : `'${name}'`;
  const searches = tables.map(
    ({ name }) => `select ${nameOf(name)} as name from ${name} t where strpos(t::text, $1) + strpos(t::text, $2) > 0`,
  );
  const found = await db.query<{ name: string }>(searches.join(" union "), [text, Buffer.from(text).toString("hex")]);
  const names = found.map(({ name }) => name);
  const { clickhouse } = db;
  for (const { name } of (await clickhouse?.query<{ name: string }>("show tables")) ?? []) {
    const row = `concat(formatRow('TSV', *), ${name === "events" ? "tryBase64Decode(ifNull(payload, ''))" : "''"})`;
    const search = `select 1 from ${name} where position(${row}, ${literal(text)}) > 0 settings apply_deleted_mask = 0`;
    if ((await clickhouse?.query(search))?.length) names.push(`ClickHouse: ${name}`);
  }
  return names.sort();
}

export async function startErasing(options: MeterlineOptions = {}) {
  const books = await startContracts({ catalog: catalogOf(), now: "2026-01-20T00:00:00Z", ...options });
  onTestFinished(books.stop);
  /** The job as it ends. */
  async function job(path: string, body?: object) {
    const { status, body: queued } = await books.post(path, body);
    expect(status, JSON.stringify(queued)).toBeLessThan(300);
    await replaysSettled(books.runtime);
    await books.caughtUp();
    return (await books.get(`/replay/${queued.jobId}`)).body;
  }
  return {
    ...books,
    job,
    erase: (customer = "acme") => books.ok("POST", `/customers/${customer}/erase`),
    async refusal(customer = "acme") {
      const { status, body } = await books.post(`/customers/${customer}/erase`);
      expect([status, body.code]).toEqual([409, "erasureConflict"]);
      return body.detail;
    },
    holders: (text?: string) => holdersOf(books.runtime, text),
    events: async (query = "customer=acme") => (await books.ok("GET", `/events?${query}`)).data,
  };
}

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { compareText, LATEST_US } from "../../domain/values/index.js";
import { FigurePlaces } from "../../infra/codecs/fact-figures.js";
import type { ArchiveSettings } from "../../infra/config/archive-settings.js";
import type { Runtime } from "../../services/runtime/index.js";
import { startRoles } from "../../services/serve/index.js";
import { thawing } from "../../store/archive/index.js";
import { openArchive } from "../../store/archive/open-archive.js";
import { finishErasures } from "../../store/erasure/index.js";
import { historyIn, ROW_KINDS } from "../../store/history/index.js";
import { replaysSettled } from "../../store/replay/index.js";
import { untilTestEnds } from "../recovery/recovery-fixtures.js";
import { startMeterlineApi } from "../support/api.js";
import { stackEnv } from "../support/meterline.js";

export const catalogAt = (price: string) => ({
  currency: "USD",
  invoicing: { finalize: "manual" },
  meters: {
    tokens: { event: "use", aggregation: "sum" },
    seats: { event: "seats", aggregation: "timeWeighted" },
  },
  plans: {
    basic: {
      charges: {
        tokens: { groupBy: ["model"], price: { model: "unit", unitAmount: price } },
        seats: { price: { model: "unit", unitAmount: "5" } },
      },
    },
  },
  defaultPlan: "basic",
  subscriptions: [{ customer: "mid", plan: "basic", start: "2026-01-15" }],
});

/** At noon on a day of 2026. */
export function use(id: string, day: string, quantity: number | string, customer = "acme") {
  const properties = { model: `${customer}-model`, note: `secret of ${customer} ☃ "\\` };
  return { id, customer, type: "use", time: `2026-${day}T12:00:00.000123Z`, quantity, properties };
}

export const CUSTOMERS = ["acme", "mid", "open"];

/** Months alternate within one batch, and `mid` has a block that reaches from a final cycle into an open one. */
const EVENTS = [
  use("a1", "01-05", 10),
  use("a2", "02-05", 20),
  use("a3", "01-25", "0.000000000000000001"),
  use("a4", "03-05", 40),
  use("a5", "01-06", 50),
  use("a1", "01-05", 10),
  use("voided", "02-07", 1000),
  { ...use("a6", "01-08", 1), type: "unknown" },
  { id: "s1", customer: "acme", type: "seats", time: "2026-01-01T00:00:00Z", quantity: 3 },
  use("m1", "01-20", 1, "mid"),
  use("m2", "02-10", 2, "mid"),
  use("m3", "02-20", 4, "mid"),
  use("o1", "01-10", 7, "open"),
  "no event",
];

/** With no hourly run, which would archive in the middle of a slow test. */
export async function startWorkers(runtime: Runtime) {
  const archive = { ...(runtime.config.archive as ArchiveSettings), retention: undefined };
  return untilTestEnds(await startRoles({ ...runtime, config: { ...runtime.config, archive } }));
}

/** An environment with an archive in a folder of its own, on 10 April 2026. */
export async function openBooks(
  more: Record<string, string> = {},
  options: Parameters<typeof startMeterlineApi>[0] = {},
) {
  const folder = mkdtempSync(join(tmpdir(), "meterline-archive-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const archiveUrl = pathToFileURL(folder).href;
  const env = stackEnv({ METERLINE_RETENTION: "P30D", METERLINE_ARCHIVE_URL: archiveUrl, ...more });
  const api = untilTestEnds(
    await startMeterlineApi({ env, catalog: catalogAt("2"), now: "2026-04-10T00:00:00Z", ...options, roles: [] }),
  );
  const { runtime } = api;
  const workers = await startWorkers(runtime);

  async function read(path: string) {
    const { status, body } = await api.get(path);
    expect(status, `${path}: ${JSON.stringify(body)}`).toBe(200);
    return body;
  }
  const invoices = (customer?: string) => thawing(runtime, () => api.invoices(customer));
  const invoiceOf = async (customer: string, start: string) =>
    (await invoices(customer)).find(({ periodStart }) => periodStart.startsWith(`2026-${start}`));

  return {
    ...api,
    workers,
    stop: () => workers.stop().then(api.stop),
    env,
    folder,
    read,
    invoices,
    invoiceOf,
    files: () =>
      readdirSync(folder, { recursive: true, encoding: "utf8" })
        .filter((name) => /\.par/.test(name))
        .sort(),
    async finalize(customer: string, start: string) {
      const { id } = await vi.waitUntil(() => invoiceOf(customer, start), { timeout: 30_000 });
      await api.post(`/invoices/${id}/finalize`);
      await expect.poll(async () => (await read(`/invoices/${id}`)).status).toBe("final");
      return read(`/invoices/${id}`);
    },
    /** Starts a replay or a void, and returns the job once it has ended. */
    async job(path: string, body: object) {
      const queued = await api.post(path, body);
      expect(queued.status, JSON.stringify(queued.body)).toBe(202);
      await replaysSettled(runtime);
      await api.caughtUp();
      return read(`/replay/${queued.body.jobId}`);
    },
    async archive() {
      const { status, body } = await api.post("/history/archive");
      expect(status, JSON.stringify(body)).toBe(200);
      return body;
    },
    storedIds: async () => (await read("/events?limit=1000")).data.map(({ id }) => id).sort(),
  };
}

export type Books = Awaited<ReturnType<typeof openBooks>>;

export async function sendStory(books: Books) {
  const grant = { id: "trial", amount: "30", start: "2026-01-01", expires: "2026-01-20" };
  expect((await books.post("/customers/acme/grants", grant)).status).toBeLessThan(300);
  await books.send([...EVENTS, { ...use("bad", "01-09", 1), quantity: "many" }]);
  await books.job("/events/void", { events: [{ customer: "acme", type: "use", id: "voided" }] });
}

export async function finalizeStory(books: Books) {
  await Promise.all([
    books.finalize("acme", "01-01").then(() => books.finalize("acme", "02-01")),
    books.finalize("mid", "01-15"),
  ]);
  await books.caughtUp();
}

/** January and February of `acme` are final, and so is the first cycle of `mid`. */
export async function storyBooks(more: Record<string, string> = {}) {
  const books = await openBooks(more);
  await sendStory(books);
  await finalizeStory(books);
  return books;
}

/** The second step of an erasure of `acme`'s January and February. It leaves no record, so a test can begin again. */
export async function eraseStoredOnly({ runtime }: Pick<Books, "runtime">) {
  await runtime.db.query("insert into erasures values ('acme', now(), '2026-03-01T00:00:00Z', 1, 0)");
  expect(await finishErasures(runtime)).toBe(true);
  await runtime.db.query("delete from erasures");
}

/** Figures that are equal may be written in more than one way. */
function textOf(row: object): string {
  if (!("figures" in row)) return JSON.stringify(row, Object.keys(row).sort().concat("type", "data"));
  const [bytes, found] = [Buffer.from(row.figures as string), new FigurePlaces()];
  found.find(bytes, 0, bytes.length);
  const figures = [...found.starts].map((start, place) => bytes.toString("latin1", start, found.ends[place]) || "0");
  return JSON.stringify({ ...row, figures: `${found.outcome},${figures}` }, Object.keys(row).sort());
}

/** Every row of 2026's first quarter that history holds of these customers. */
export async function storedRows({ runtime }: Pick<Books, "runtime">, customers = CUSTOMERS) {
  const everything = Array.from({ length: runtime.config.partitions }, () => LATEST_US);
  const rows: string[] = [];
  for (const month of [0, 1, 2]) {
    const [fromUs, toUs] = [Date.UTC(2026, month) * 1000, Date.UTC(2026, month + 1) * 1000];
    const spans = customers.map((customer) => ({ customer, fromUs, toUs, revision: 1000 }));
    for (const kind of ROW_KINDS) {
      const scope = { spans, offsets: everything, sequences: everything };
      for await (const batch of historyIn(runtime.db).rows.read(kind, scope)) rows.push(...batch.map(textOf));
    }
  }
  return rows.sort(compareText);
}

/** Every row of every file that the database knows. */
export async function archivedRows({ runtime }: Pick<Books, "runtime">) {
  const archive = await openArchive(runtime);
  const rows: string[] = [];
  for (const file of await runtime.db.query<never>("select name, kind, rows from archive_files"))
    for await (const batch of archive.read(file)) rows.push(...batch.map(textOf));
  return rows.sort(compareText);
}

/** Each row is either in history or in one file, and the folder has no other file. */
export async function expectEachRowOnce(books: Books, rows: readonly string[]) {
  expect([...(await storedRows(books)), ...(await archivedRows(books))].sort(compareText)).toEqual(rows);
  const known = await books.runtime.db.query<{ name: string }>("select name from archive_files order by 1");
  expect(books.files()).toEqual(known.map(({ name }) => name));
}

export async function expectBalanced(books: Books) {
  await books.caughtUp();
  const report = await books.read("/reconciliation");
  expect(report).toMatchObject({ discrepancies: [], balanced: true, complete: true });
  return report;
}

import type { Command } from "commander";
import { codeOf, isUuid, MeterlineError } from "../../domain/values/index.js";
import type { Page } from "../../infra/db/page.js";
import type { Client, Schemas } from "../../sdk/client/index.js";
import { EXIT } from "../exit-status.js";
import { plural, print, printable, table } from "../output.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";

type ExplainedFact = Schemas["ExplainedFact"];
type FactFilter = Partial<Record<"customer" | "invoice" | "line" | "rawEventId", string>>;

interface ExplainOptions extends ApiOptions, Omit<FactFilter, "rawEventId"> {
  readonly event?: string;
  readonly revision?: string;
  readonly limit: string;
  readonly cursor?: string;
}

interface Explanation extends Page<ExplainedFact> {
  readonly invoice?: Schemas["Invoice"];
  /** The records that have the event's id, with their verdicts. */
  readonly events?: readonly Schemas["StoredEvent"][];
}

const MAX_RECORDS = 100;
const FACTS = "/reconciliation/processed-facts";

export function addExplain(program: Command): void {
  apiCommand(program, "explain [id]", "trace an invoice or a line to its facts and events, or an event to its cost")
    .option("--invoice <id>", "the facts billed in this invoice")
    .option("--line <id>", "the facts of this invoice line")
    .option("--event <id>", "what became of the event with this id")
    .option("--customer <name>", "only this customer's; it makes --event fast")
    .option("--revision <number>", "only this revision's, with a replay's per-event facts")
    .option("--limit <count>", "how many facts to show", "100")
    .option("--cursor <cursor>", "go on from an earlier page")
    .action(run);
}

async function run(id: string | undefined, options: ExplainOptions, command: Command): Promise<void> {
  const { customer, line, event, cursor } = options;
  const revision = options.revision === undefined ? undefined : Number(options.revision);
  const filter = { customer, invoice: options.invoice, line, rawEventId: event, revision };
  if (id === undefined && Object.values(filter).every((value) => value === undefined)) {
    command.error("Name an invoice, a line, an event or a customer", { exitCode: EXIT.usage });
  }
  const explanation = await withApi(options, async (client): Promise<Explanation> => {
    const query = { ...filter, ...(id !== undefined && (await filterFor(client, id))) };
    const page = await client.get(FACTS, { params: { query: { ...query, limit: Number(options.limit), cursor } } });
    const invoice = query.invoice === undefined ? undefined : await invoiceOf(client, query.invoice);
    if (query.rawEventId === undefined) return { invoice, ...page };
    const { data: events } = await client.get("/events", {
      params: { query: { customer, id: query.rawEventId, limit: MAX_RECORDS } },
    });
    if (events.length === 0) throw new MeterlineError("notFound", `Nothing stored has the id ${query.rawEventId}`);
    return { invoice, events, ...page };
  });
  print(options, explanation, explanationText);
}

function invoiceOf(client: Client, id: string): Promise<Schemas["Invoice"]> {
  return client.get("/invoices/{id}", { params: { path: { id } } });
}

/** A bare id is an invoice's, a line's or an event's, in that order. */
async function filterFor(client: Client, id: string): Promise<FactFilter> {
  if (isUuid(id)) {
    const invoice = await invoiceOf(client, id).catch((error: unknown) => {
      if (codeOf(error) !== "notFound") throw error;
    });
    if (invoice) return { invoice: id };
    if ((await client.get(FACTS, { params: { query: { line: id, limit: 1 } } })).data.length > 0) return { line: id };
  }
  return { rawEventId: id };
}

function explanationText({ invoice, events, data, next }: Explanation): string {
  const parts: string[] = [];
  if (invoice) {
    const { customer, status, periodStart, total, currency, lines } = invoice;
    parts.push(printable(`${customer}, from ${periodStart}: ${total} ${currency} (${status})`));
    if (invoice.held) parts.push(printable(`Held: ${invoice.held}`));
    parts.push(
      table(
        ["Line", "Description", "Quantity>", "Amount>"],
        lines.map((line) => [line.id, line.description, line.quantity, line.amount]),
      ),
    );
  }
  if (events) {
    const rows = events.map((event) => [
      `${event.partition}:${event.offset}`,
      event.customer,
      event.type,
      event.time,
      event.status,
      event.message,
    ]);
    parts.push(table(["Record", "Customer", "Type", "Time", "Verdict", "Why"], rows));
  }
  const [published, replayed] = [data.filter((fact) => fact.published), data.filter((fact) => !fact.published)];
  parts.push(published.length > 0 ? factTable(published) : "No fact on this page is billed.");
  for (const { lineId, carried } of published) {
    if (carried === undefined) continue;
    const rows = carried.levels.map(({ id, time, level }) => [id, time, level]);
    parts.push(
      `The line ${lineId} begins with ${plural(carried.count, "level")}:`,
      table(["Event", "Time", "Level>"], rows),
    );
  }
  if (replayed.length > 0)
    parts.push("As a replay rated each event. Its corrections bill the sum:", factTable(replayed));
  const hints = published.filter(({ kind, replayed, sign }) => kind === "correction" && replayed && sign === 1);
  for (const { lineId, revision } of replayed.length > 0 ? [] : hints) {
    parts.push(`The events behind a replacement: meterline explain --line ${lineId} --revision ${revision}`);
  }
  if (next !== null) parts.push(`There are more: add --cursor ${next}`);
  return parts.join("\n");
}

function factTable(facts: readonly ExplainedFact[]): string {
  return table(
    ["Fact", "Charge", "Event", "Record", "Quantity>", "Cost>", "Wallet", "Note"],
    facts.map((fact) => {
      const signed = (value: string): string =>
        fact.sign === 1 || value === "0" ? value : `-${value}`.replace("--", "");
      return [
        fact.factId,
        fact.chargeId ?? fact.lineKind,
        fact.rawEventId,
        fact.offset === null ? null : `${fact.lane}:${fact.offset}`,
        signed(fact.transformedQuantity),
        `${signed(fact.totalCost)} ${fact.currency}`,
        fact.walletTransactions.map(({ grantId, amount }) => `${amount} ${grantId}`).join(", "),
        noteOn(fact),
      ];
    }),
  );
}

/** Says why a rated event cost nothing, and what a fact with no event is. */
function noteOn(fact: ExplainedFact): string {
  if (fact.carried) return "levels that were set earlier";
  if (fact.kind === "correction") return `${fact.sign === 1 ? "correction" : "reversal"}, revision ${fact.revision}`;
  if (fact.creditAmount !== "0") return `credit of ${fact.creditAmount}`;
  if (fact.kind === "credit") return "moved credit between grants or lines";
  if (fact.kind !== "usage") return fact.kind;
  if (fact.totalCost !== "0") return fact.invoiceId === fact.periodId ? "" : "late: billed as an adjustment";
  if (fact.transformedQuantity === "0") return "did not change the period's quantity";
  if (fact.billableOverflow === "0")
    return fact.quotaConsumed === "0" ? "the quantity is not above 0" : "within the allowance";
  if (fact.pricingQuantity === "0") return "blocked, unpriced, or within a package already paid for";
  return "its price is 0";
}

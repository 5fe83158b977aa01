import type { Command } from "commander";
import type { Schemas } from "../../sdk/client/index.js";
import { EXIT } from "../exit-status.js";
import { plural, print, printable, table } from "../output.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";

interface ReconcileOptions extends ApiOptions, Partial<Record<"from" | "to" | "customer" | "eventCode", string>> {
  readonly mend?: boolean;
}

const MAX_SHOWN = 20;

export function addReconcile(program: Command): void {
  apiCommand(program, "reconcile", "check events, facts, counters, wallets and invoices against each other")
    .option("--from <time>", "the first instant of event time")
    .option("--to <time>", "the instant after the last")
    .option("--customer <name>", "only this customer")
    .option("--event-code <type>", "only events of this type")
    .option("--mend", "first add up again the sums that differ from their facts or transactions")
    .action(run);
}

async function run(options: ReconcileOptions): Promise<void> {
  const { from, to, customer, eventCode } = options;
  const params = { query: { from, to, customer, eventCode } };
  const report = await withApi(options, (client) =>
    options.mend ? client.post("/reconciliation/mend", { params }) : client.get("/reconciliation", { params }),
  );
  print(options, report, reportText);
  if (!report.balanced) process.exitCode = EXIT.attention;
}

function reportText(report: Schemas["Reconciliation"]): string {
  const { events, deltaExplanation: delta, checked, leftOut, repeats, discrepancyCount } = report;
  const terms = [
    [delta.notRated, "not rated"],
    [delta.ratedByReplay, "rated by a replay"],
    [delta.unratedByReplay, "unrated since by a replay"],
    [delta.furtherLines, "on further lines"],
    [delta.withoutEvent, "with no event"],
  ].filter(([count]) => count !== 0);
  const lines = [
    `Events    ${Object.entries(events)
      .map(([status, count]) => `${count} ${status}`)
      .join(", ")}`,
    `Facts     ${report.factCount}, of which ${report.replayedFactCount} replayed; highest revision ${report.highestRevision}`,
    `Delta     ${report.eventFactDelta}${terms.length > 0 ? ": " : ""}${terms.map((term) => term.join(" ")).join(", ")}`,
    `Quantity  ${report.rawQuantity} raw, ${report.derivedQuantity} derived, ${report.billableQuantity} billable`,
    table(
      ["Currency", "Cost>", "Wallet>", "Accrued>"],
      Object.entries(report.byCurrency).map(([code, sums]) => [
        code,
        sums.totalCost,
        sums.walletDebitAmount,
        sums.accruedAmount,
      ]),
    ),
  ];
  for (const { lane, fromOffset } of leftOut.lanes)
    lines.push(`Left out: lane ${lane} from offset ${fromOffset}, still on its way.`);
  if (leftOut.periodCount > 0)
    lines.push(`Left out: the raw events of ${plural(leftOut.periodCount, "changing period")}.`);
  if (leftOut.archivedPeriodCount > 0)
    lines.push(`Left out: the events and facts of ${plural(leftOut.archivedPeriodCount, "archived period")}.`);
  if (report.gaps.length > 0)
    lines.push(`Lost from Kafka, and in no count: ${plural(report.gaps.length, "gap")} of records.`);
  if (repeats.count > 0) lines.push(`Repeated outside the dedup window: ${plural(repeats.count, "event")}.`);
  for (const { code, customer, periodStart, charge, message, remedy, replay } of report.discrepancies.slice(
    0,
    MAX_SHOWN,
  )) {
    const place = [code, customer, periodStart, charge].filter((name) => name !== null).join("  ");
    const request = replay ? [`  POST /replay ${JSON.stringify(replay)}`] : [];
    lines.push("", ...[place, `  ${message}`, `  ${remedy}.`, ...request].map(printable));
  }
  const more = discrepancyCount > MAX_SHOWN ? " --json lists more." : "";
  const verdict = report.balanced
    ? `The books balance: ${plural(checked.periods, "period")} and ${plural(checked.invoices, "final invoice")} checked.`
    : `The books do not balance: ${plural(discrepancyCount, "difference")}.${more}`;
  return [...lines, "", verdict].join("\n");
}

import type { Command } from "commander";
import { fieldChanges } from "../../domain/acts/index.js";
import type { Answer, Schemas } from "../../sdk/client/index.js";
import { print, printable } from "../output.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";

interface AuditOptions
  extends ApiOptions,
    Partial<Record<"target" | "actor" | "action" | "from" | "to" | "cursor", string>> {
  readonly limit: number;
}

export function addAudit(program: Command): void {
  apiCommand(program, "audit", "list who changed what, newest first")
    .option("--target <target>", "such as customer:acme, or any id")
    .option("--actor <name>", "a key's name or id")
    .option("--action <action>", "such as grant.revoke, or grant for all of that kind")
    .option("--from <time>", "at or after this time")
    .option("--to <time>", "before this time")
    .option("--limit <count>", "how many entries, up to 1,000", Number, 20)
    .option("--cursor <cursor>", "go on from an earlier page")
    .action(list);
}

async function list(options: AuditOptions): Promise<void> {
  const { target, actor, action, from, to, limit, cursor } = options;
  const query = { target, actor, action, from, to, limit, cursor };
  print(options, await withApi(options, (client) => client.get("/audit", { params: { query } })), pageText);
}

function pageText({ entries, next }: Answer<"get", "/audit">): string {
  if (entries.length === 0) return "No change matches.";
  return [...entries.map(entryText), ...(next ? [`For older ones, add --cursor ${next}`] : [])].join("\n\n");
}

function entryText({ time, actor, action, target, customer, before, after }: Schemas["AuditEntry"]): string {
  const owner = customer === null || target === `customer:${customer}` ? "" : ` of ${customer}`;
  const fields = fieldChanges(before, after).map(
    (change) => `  ${change.field}: ${change.before ?? "(none)"} → ${change.after ?? "(none)"}`,
  );
  return [`${time}  ${actor}  ${action}  ${target}${owner}`, ...fields].map(printable).join("\n");
}

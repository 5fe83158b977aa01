import { createRequire } from "node:module";
import { Command } from "commander";
import { addAudit } from "./commands/audit.js";
import { addCatalog } from "./commands/catalog.js";
import { addCompare } from "./commands/compare.js";
import { addErase } from "./commands/erase.js";
import { addExplain } from "./commands/explain.js";
import { addHistory } from "./commands/history.js";
import { addInvoice } from "./commands/invoice.js";
import { addJournal } from "./commands/journal.js";
import { addKeys } from "./commands/keys.js";
import { addLanes } from "./commands/lanes.js";
import { addMigrate } from "./commands/migrate.js";
import { addRate } from "./commands/rate.js";
import { addReconcile } from "./commands/reconcile.js";
import { addReplay } from "./commands/replay.js";
import { addSend } from "./commands/send.js";
import { addServe } from "./commands/serve.js";
import { addSource } from "./commands/source.js";

/** Every command and flag. Nothing runs until it parses some arguments. */
export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)("meterline/package.json");
  const program = new Command("meterline").description(description).version(version).exitOverride();
  // Commander quotes an option that it does not know.
  program.configureOutput({ outputError: (text, write) => write(text.replace(/'--key=.*'/s, "'--key'")) });
  addServe(program);
  addRate(program);
  addSend(program);
  addCatalog(program);
  addInvoice(program);
  addCompare(program);
  addJournal(program);
  addExplain(program);
  addReplay(program);
  addReconcile(program);
  addSource(program);
  addErase(program);
  addKeys(program);
  addAudit(program);
  addLanes(program);
  addHistory(program);
  addMigrate(program);
  return program;
}

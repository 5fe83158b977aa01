import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../../scripts/stack/project-root.js";

const TABLES =
  "raw_events|recovered_events|fact_contexts|fact_totals|daily_totals|daily_events|event_offsets|replay_fact_rows|event_ids|\\w+_blocks";
const VIEWS =
  "usage_events|processed_usage_facts|replayable_events|judged_events|replay_facts|stored_(events|facts|replay_facts)";
/** `facts` is also a plain word, so it counts only where a table stands. */
const FACTS = String.raw`\b(from|join|into|update) facts\b(?! [a-z]{3})|(From|Join|Into|Table)\("facts\b|\(\w+, "facts",`;
const NAMED = new RegExp(String.raw`\b(${TABLES}|${VIEWS})\b|${FACTS}|\b(from|join) facts where\b`);
/** Comments, and names in a message's backticks. */
const PROSE = /\/\*[\s\S]*?\*\/|^\s*\/\/.*|`\w+`/gm;

test("only the back ends and the migrations name the tables of history", () => {
  const naming = ["domain", "infra", "store", "services", "sdk", "cli"]
    .flatMap((folder) => readdirSync(join(projectRoot, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => path.endsWith(".ts") && !path.startsWith("store/migrations/"))
    .filter((path) => NAMED.test(readFileSync(join(projectRoot, path), "utf8").replace(PROSE, "")));
  expect(naming).toContain("store/history/postgres/fact-run.ts");
  // The ledger's opening entries are a step of a migration.
  expect(naming.filter((path) => !path.startsWith("store/history/"))).toEqual(["store/ledger/opening-entries.ts"]);
});

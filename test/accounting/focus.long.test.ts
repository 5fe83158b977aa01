import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, it } from "vitest";
import { decimal, grouped, sumOf } from "../../domain/values/index.js";
import { projectRoot } from "../../scripts/stack/index.js";
import { save } from "../files/saved-file.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { focusStory } from "./focus-story.js";

const run = promisify(execFile);
const [python, venv] = [join(projectRoot, ".cache/python-3.12"), join(projectRoot, ".cache/focus")];
const validator = join(venv, "bin/focus-validator");
const SUPPORTED =
  "ACCOUNT_NAMING PUBLIC_PRICE_LIST NEGOTIATED_PRICING UNIT_PRICING USAGE_MEASUREMENT SUB_ACCOUNT TAGGING";

/** The validator cannot tell a charge that is on no invoice, and so wants this null everywhere and nowhere. */
const CONTRADICTORY = "InvoiceId-C-004-C";

async function failedRules(csv: string): Promise<string[]> {
  const criteria = SUPPORTED.split(" ").map((name) => `${name}_SUPPORTED`);
  const flags = ["--validate-version", "1.2", "--block-download", "--applicability-criteria", criteria.join()];
  // It looks for its list of currencies below the working folder.
  const cwd = join(venv, "lib/python3.12/site-packages");
  const { stdout } = await run(validator, ["--data-file", save(csv), ...flags], { cwd, maxBuffer: 2 ** 26 });
  expect(stdout).toContain("BilledCost-C-000-M: PASS");
  return [...stdout.matchAll(/(\S+): FAIL/g)]
    .map(([, rule]) => rule as string)
    .filter((rule) => rule !== CONTRADICTORY);
}

describeOnStack("the FOCUS export", () =>
  describeWithPrograms(["micromamba"], "under the specification's validator", () => {
    beforeAll(async () => {
      if (existsSync(validator)) return;
      const channel = ["--override-channels", "--channel", "conda-forge"];
      await run("micromamba", ["create", "--yes", "--quiet", "--prefix", python, ...channel, "python=3.12"]);
      await run(join(python, "bin/python"), ["-m", "venv", venv]);
      await run(join(venv, "bin/pip"), ["install", "--quiet", "focus-validator==2.2.1", "pyarrow==21.0.0"]);
    }, 900_000);

    it("breaks no rule, and adds up to the invoices", async () => {
      const books = await focusStory();
      const { body } = await books.get("/exports/focus?month=2026-04");
      expect(await failedRules(body)).toEqual([]);
      expect(await failedRules(body.replace(",USD,", ",Dollars,"))).toContain("BillingCurrency-C-000-M");

      const rows: Record<string, string>[] = parse(body, { columns: true });
      expect(new Set(rows.map((row) => row.BillingAccountId))).toEqual(new Set(["'=kiwi", "acme"]));
      for (const [id, own] of grouped(rows, (row) => row.InvoiceId)) {
        const billed = sumOf(own, (row) => decimal(row.BilledCost as string));
        expect(billed).toBe(decimal((await books.get(`/invoices/${id}`)).body.totalWithTax));
      }
    });
  }),
);

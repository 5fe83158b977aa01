import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folder, save } from "../files/saved-file.js";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { runCli } from "../support/cli.js";

it("exports, closes and compares in a data folder, and reports a refusal by its cause", {
  timeout: 300_000,
}, async () => {
  const data = mkdtempSync(join(folder, "data-"));
  const run = (...args: string[]) => runCli([...args, "--data", data]);
  const catalog = catalogOf({ metered: { charges: { calls: PER_UNIT } } }, { defaultPlan: "metered" });
  await run("catalog", "apply", save(JSON.stringify(catalog), "json"));
  await run("send", save("id,customer,type,time,quantity\n1,acme,call,2025-03-05,12\n"), "--wait");

  expect(await run("journal", "close", "2025-03")).toMatchObject({ code: 0 });
  expect((await run("journal", "export", "2025-03")).stdout).toMatch(
    /^date,.*\n2025-03-05,unbilled,USD,12.00,0.00,acme,/,
  );
  expect((await run("focus", "2025-03")).stdout).toMatch(/\nacme,.*,Usage,.*,12.00,/);
  expect(await run("compare", save("customer,period_start,total\nacme,2025-03-01,12\n"))).toMatchObject({ code: 0 });
  expect(await run("journal", "export", "2025-03", "--customer", "nobody")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: "There is no customer nobody\n",
  });
});

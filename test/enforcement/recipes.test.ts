import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startTestPipeline, type TestPipeline } from "../../sdk/testing/index.js";
import { builtPath } from "../support/cli.js";
import { describeWithPrograms } from "../support/stack.js";

const run = promisify(execFile);
const cwd = mkdtempSync(join(tmpdir(), "recipes-"));
const example = (name) => builtPath(`../examples/enforcement/${name}`);
// With the link kept, `meterline` resolves to this run's build.
const node = (name) => ["--preserve-symlinks-main", example(name)];
const options = () => ({
  cwd,
  env: { PATH: process.env.PATH, PORT: "0", METERLINE_URL: pipeline.url, METERLINE_API_KEY: pipeline.apiKey },
});
const quantities = async (customer) => {
  const lines = (await pipeline.invoices(customer))[0].lines.filter(({ kind }) => kind === "usage");
  return Object.fromEntries(lines.map(({ meter, quantity }) => [meter, quantity]));
};

let pipeline: TestPipeline;
beforeAll(async () => {
  pipeline = await startTestPipeline({ catalog: readFileSync(example("catalog.yaml"), "utf8") });
});
afterAll(async () => {
  await pipeline.stop();
  rmSync(cwd, { recursive: true });
});

it("limits an HTTP route", async ({ onTestFinished }) => {
  const server = spawn(process.execPath, node("http-limit.mjs"), options());
  onTestFinished(() => void server.kill("SIGKILL"));
  const url = String((await once(server.stdout, "data"))[0]).trim();
  const answers = await Promise.all([1, 2, 3, 4, 5].map(() => fetch(url, { headers: { "x-customer": "web" } })));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 429, 429]);
  server.kill();
  await once(server, "exit");
  expect(await quantities("web")).toEqual({ searches: "3" });
});

it("meters an LLM call in several dimensions", async () => {
  const { stdout } = await run(process.execPath, node("llm-call.mjs"), options());
  expect(stdout).toBe("answered, for at most $0.072\nrefused: insufficientFunds\n");
  expect(await quantities("acme")).toEqual({ input_tokens: "1000", output_tokens: "2000" });
});

it("bills the usage of a script that ends without closing, and gives back its lease", async () => {
  const script = `
    import { createEnforcer } from ${JSON.stringify(pathToFileURL(builtPath("sdk/enforcement/index.ts")))};
    const enforcer = createEnforcer({ url: process.env.METERLINE_URL, apiKey: process.env.METERLINE_API_KEY });
    await enforcer.commit(await enforcer.reserve("script", "searches", "1"), "1");
    await enforcer.reserve("script", "searches", 2);`;
  await run(process.execPath, ["--input-type=module", "--eval", script], options());
  expect(await quantities("script")).toEqual({ searches: "1" });
  expect((await pipeline.enforcer().balance("script", "searches")).remaining).toBe("2");
});

describeWithPrograms(["python3"], "the Python gateway", () => {
  it("reserves and commits", async () => {
    expect((await run("python3", [example("gateway.py")], options())).stdout).toBe("committed\n");
    expect(await quantities("globex")).toEqual({ output_tokens: "2000" });
  });
});

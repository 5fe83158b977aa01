import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { freePort, projectRoot } from "../../scripts/stack/index.js";
import { builtPath } from "../support/cli.js";
import { describeWithPrograms } from "../support/stack.js";

const page = readFileSync(join(projectRoot, "docs/invoice-to-cash.md"), "utf8");
const blocksOf = (language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map(([, block]) => block).join("");

describeWithPrograms(["bash", "curl", "jq", "python3", "pdftotext"], "the manual's walk from events to cash", () => {
  it("prints what the page says, and leaves a taxed PDF", { timeout: 400_000 }, async () => {
    const folder = mkdtempSync(join(tmpdir(), "meterline-walk-"));
    const launcher = `#!/bin/sh\nexec "${process.execPath}" "${builtPath("cli/main.ts")}" "$@"\n`;
    writeFileSync(join(folder, "meterline"), launcher, { mode: 0o755 });
    const ports: Record<string, number> = { 8420: await freePort(), 8080: await freePort() };
    const script = blocksOf("sh").replace(/\b(8420|8080)\b/g, (port) => String(ports[port]));
    const inherited = Object.entries(process.env).filter(([name]) => /^(HOME$|PIP_|SSL_|REQUESTS_)/.test(name));
    const bash = spawn("bash", ["-e", "-o", "pipefail", "-c", script], {
      cwd: projectRoot,
      env: { ...Object.fromEntries(inherited), PATH: `${folder}:${process.env.PATH}`, TMPDIR: folder },
      detached: true,
    });
    const [printed, logged] = [text(bash.stdout), text(bash.stderr)];
    function stopAll() {
      try {
        process.kill(-(bash.pid as number), "SIGKILL");
      } catch {
        // The walk has stopped its servers itself.
      }
    }
    onTestFinished(() => {
      stopAll();
      rmSync(folder, { recursive: true, maxRetries: 5 });
    });
    const [code] = await once(bash, "exit");
    stopAll();
    expect({ code, printed: await printed }, await logged).toEqual({ code: 0, printed: blocksOf("text") });

    const balances = Object.values<number>(JSON.parse(blocksOf("text").trim().split("\n").at(-1) as string));
    expect(balances.reduce((sum, cents) => sum + cents)).toBe(0);
    const pdf = readdirSync(folder, { recursive: true }).find((name) => String(name).endsWith("invoice.pdf"));
    const read = execFileSync("pdftotext", ["-layout", join(folder, String(pdf)), "-"], { encoding: "utf8" });
    expect(read).toMatch(/Acme AG.*VAT.*4\.09.*25\.59/s);
  });
});

import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { render } from "../../infra/documents/render.js";
import { mavenJars, pythonPackages } from "../../scripts/stack/index.js";
import { readPdf } from "./read-pdf.js";
import { longSample, samples } from "./samples.js";

const run = promisify(execFile);
const { dinar, ...conforming } = { ...samples(), long: longSample(120) };
const names = Object.keys(conforming);
let cwd: string;

beforeAll(async () => {
  cwd = mkdtempSync(join(tmpdir(), "meterline-documents-"));
  const wrong = { ...conforming.standard, invoice: { ...conforming.standard.invoice, totalWithTax: "1.00" } };
  for (const [name, source] of Object.entries({ ...conforming, dinar, wrong })) {
    writeFileSync(join(cwd, `${name}.pdf`), await render({ format: "pdf", source }));
    writeFileSync(join(cwd, `${name}.xml`), await render({ format: "ubl", source }));
  }
});
afterAll(() => rmSync(cwd, { recursive: true }));

test("Factur-X and UBL pass their schemas and the EN 16931 Schematron, which a wrong total fails", async () => {
  const env = { ...process.env, PYTHONPATH: await pythonPackages("factur-x==7.10", "saxonche==13.1.1") };
  const files = names.flatMap((name) => [`${name}.pdf`, `${name}.xml`]);
  const script = join(import.meta.dirname, "validate.py");
  const { stdout } = await run("python3", [script, ...files, "wrong.pdf", "wrong.xml"], { cwd, env });
  const refused = expect.arrayContaining([expect.stringContaining("BR-CO-14")]);
  expect(JSON.parse(stdout)).toEqual({
    ...Object.fromEntries(files.map((file) => [file, []])),
    "wrong.pdf": refused,
    "wrong.xml": refused,
  });
}, 600_000);

test("veraPDF finds every PDF to be PDF/A-3b", async () => {
  const jars = await mavenJars("verapdf-1.28.2", join(import.meta.dirname, "pom.xml"));
  const files = [...names, "dinar"].map((name) => `${name}.pdf`);
  const validator = ["-cp", join(jars, "*"), "org.verapdf.apps.GreenfieldCliWrapper"];
  const { stdout } = await run("java", [...validator, "--flavour", "3b", "--format", "text", ...files], { cwd });
  expect(stdout.match(/^(PASS|FAIL)/gm)).toEqual(files.map(() => "PASS"));
}, 600_000);

test("Poppler finds every line of the longest invoice that a cycle can have", async () => {
  const { pages, text, facturX } = readPdf(await render({ format: "pdf", source: longSample(20_000) }));
  expect(new Set(text.match(/project: p\d+/g)).size).toBe(20_000);
  expect(facturX?.match(/<ram:LineID>/g)).toHaveLength(20_000);
  expect(pages.at(-1)).toContain(`Page ${pages.length} of ${pages.length}`);
}, 600_000);

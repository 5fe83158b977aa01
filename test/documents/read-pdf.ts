import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** As Poppler reads it, with each run of white space as one space. */
export function readPdf(bytes: Uint8Array) {
  const cwd = mkdtempSync(join(tmpdir(), "meterline-pdf-"));
  try {
    writeFileSync(join(cwd, "invoice.pdf"), bytes);
    const text = execFileSync("pdftotext", ["-raw", "invoice.pdf", "-"], { cwd, encoding: "utf8", maxBuffer: 2 ** 26 });
    execFileSync("pdfdetach", ["-saveall", "invoice.pdf"], { cwd });
    const pages = text
      .split("\f")
      .slice(0, -1)
      .map((page) => page.replace(/\s+/g, " "));
    const attached = join(cwd, "factur-x.xml");
    return { pages, text: pages.join(" "), facturX: existsSync(attached) ? readFileSync(attached, "utf8") : undefined };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

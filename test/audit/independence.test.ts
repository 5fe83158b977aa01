import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../../scripts/stack/project-root.js";

/** The functions and values that a folder takes from `domain/`, apart from `values/` and the audit. Types are no code. */
function importsOf(folder: string): string[] {
  const sources = readdirSync(join(projectRoot, folder)).map((name) =>
    readFileSync(join(projectRoot, folder, name), "utf8"),
  );
  const names = sources
    .flatMap((text) => [...text.matchAll(/^import \{([^}]*)\} from "([^"]+)";/gm)])
    .filter(([, , path]) => /^domain\/(?!values|audit)/.test(join(folder, path)))
    .flatMap(([, list]) => list.split(",").map((name) => name.trim()));
  return [...new Set(names.filter((name) => name !== "" && !name.startsWith("type ")))].sort();
}

test("the audit runs none of the rater's code", () => {
  expect(importsOf("domain/audit")).toEqual(["ENFORCEMENT_SOURCE"]);
});

test("reconciliation takes from the rater only what reads its running state, and no price code", () => {
  const ofTheRater = importsOf("store/reconciliation").filter((name) => !/Schema$|^excerpt$/.test(name));
  expect(ofTheRater).toEqual(["gaugeKey", "groupKeyOf", "quantityOf", "termsOf"]);
});

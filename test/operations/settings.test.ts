import { readFileSync } from "node:fs";
import { expect, it } from "vitest";

const namesIn = (path: string) =>
  new Set(readFileSync(new URL(path, import.meta.url), "utf8").match(/\b(METERLINE|KAFKA|DATABASE|SCHEMA)_\w+/g));

it("the manual names every setting, and no other", () => {
  const documented = namesIn("../../docs/deploying.md");
  documented.delete("METERLINE_TEST_DATABASE_URL");
  expect(documented).toEqual(
    new Set(
      ["config", "archive-settings", "kafka-settings"].flatMap((name) => [...namesIn(`../../infra/config/${name}.ts`)]),
    ),
  );
});

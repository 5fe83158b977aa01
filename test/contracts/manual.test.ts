import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { describeOnStack } from "../support/stack.js";
import { type Contracts, startContracts, textOf } from "./contract-fixtures.js";

const page = readFileSync(new URL("../../docs/contracts.md", import.meta.url), "utf8");
const examples = [...page.matchAll(/^```http\n([^`]*)```\n```text\n([^`]*)```/gm)].map((match, index) => ({
  title: [...page.slice(0, match.index).matchAll(/^## (.*)/gm)].at(-1)?.[1],
  customer: `c${index}`,
  requests: match[1].replaceAll("acme", `c${index}`).trim().split("\n"),
  invoices: match[2].replaceAll("acme", `c${index}`).trim().split("\n"),
}));

describeOnStack("the manual's contracts", () => {
  let books: Contracts;
  beforeAll(async () => {
    books = await startContracts({ catalog: /```yaml\n([^`]*)```/.exec(page)?.[1], now: "2026-12-01T00:00:00Z" });
  });
  afterAll(() => books.stop());

  it.each(examples)(
    "$title come out as printed, in the drafts and once final",
    async ({ customer, requests, invoices }) => {
      let [subscription, answer] = ["", undefined];
      for (const request of requests) {
        const [, method, path, body] = /^(\w+) (\S+) ?(.*)/.exec(request);
        const id = path.startsWith("/invoices/") ? (await books.invoicesOf(customer))[0].id : subscription;
        answer = await books.ok(method, path.replace("ID", id), body || undefined);
        if (path.endsWith("/subscriptions")) subscription = answer.id;
        await books.settle();
      }
      if (answer.invoices) return expect(answer.invoices.map(textOf)).toEqual(invoices);
      expect(await books.texts(customer)).toEqual(invoices);
      expect((await books.closeAll(customer)).map(textOf)).toEqual(invoices);
    },
  );

  it("leave books that reconcile", async () => {
    expect(await books.discrepancies()).toEqual([]);
  });
});

import { expect, test } from "vitest";
import { startErasing } from "./erasure-fixtures.js";
import { erasureStory } from "./erasure-story.js";

test("an erasure leaves a customer's data on final invoices alone, and nothing brings it back", async () => {
  const books = await startErasing();
  await erasureStory(books);
  expect((await books.post("/customers/nobody/erase")).status).toBe(404);
  expect((await books.post("/customers/bolt/erase", undefined, { key: await books.keyWith("read") })).status).toBe(403);
});

import { z } from "zod";
import { MeterlineError } from "../../domain/values/index.js";

export interface Page<Item> {
  readonly data: readonly Item[];
  /** The cursor of the next page; null on the last. */
  readonly next: string | null;
}

export interface PageRequest {
  readonly cursor?: string;
  readonly limit: number;
}

/** In the cursor of a list that is ordered by an amount. */
export const amountCursor = z.string().regex(/^-?\d{1,60}(\.\d{1,18})?$/);

/** `rows` were read with a limit one above the page's, which tells whether another page follows. */
export function pageOf<Row>(rows: readonly Row[], limit: number, keyOf: (row: Row) => unknown): Page<Row> {
  const data = rows.slice(0, limit);
  const last = rows.length > limit ? data.at(-1) : undefined;
  return { data, next: last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString("base64url") };
}

/** The key that `pageOf` put in a cursor. */
export function readCursor<Key>(cursor: string | undefined, schema: z.ZodType<Key>): Key | undefined {
  if (cursor === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new MeterlineError("invalidCursor", "The cursor is not one that this list gave");
  }
}

/** Every item of every page. */
export async function* allPages<Item>(read: (request: PageRequest) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await read({ cursor, limit: 1000 });
    yield* page.data;
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
}

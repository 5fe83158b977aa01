import { z } from "zod";
import { nameSchema } from "../../domain/documents/index.js";

/** The query of every list. Add a list's filters with `extend`. */
export const pageQuery = z.object({
  cursor: z.string().optional().describe("The `next` of the page before"),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

/** The `order` of a list. Each route describes what it means there. */
export const newestFirst = z.enum(["newest"]).optional();

export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ data: z.ZodReadonly<z.ZodArray<Item>>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({
    data: z.array(item).readonly(),
    next: z.string().nullable().describe("The cursor of the next page; null on the last"),
  });
}

/** The path of `/customers/:id`, and of everything else that is named by an `id`. */
export const idParams = z.object({ id: nameSchema });

export const decimalText = z.string().meta({ format: "decimal" });
export const instantText = z.string().meta({ format: "date-time" });

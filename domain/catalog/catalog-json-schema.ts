import { z } from "zod";
import { catalogSchema } from "./catalog-schema.js";

/** A name may be typed as a number, but a key in JSON is always a string, and strict validators object to more. */
function override({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  delete jsonSchema.propertyNames;
}

/** The text of schemas/catalog.schema.json, in draft 7, which editors know best. It has shapes, not cross-checks. */
export function catalogJsonSchema(): string {
  const schema = z.toJSONSchema(catalogSchema, { io: "input", target: "draft-7", override });
  return `${JSON.stringify({ title: "Meterline catalog", ...schema }, null, 2)}\n`;
}

import { z } from "zod";
import { filterSchema } from "../metering/filter.js";

/** A field of the record's value, by name or dotted path, or else `$key`, `$timestamp` or `$header.NAME`. */
const path = z
  .string()
  .regex(/^(?:[^$]|\$key$|\$timestamp$|\$header\..)/, "Expected a field's path, $key, $timestamp or $header.NAME");
const name = z.string().min(1).max(256);

export const sourceSchema = z
  .strictObject({
    topic: z.string().regex(/^[\w.-]{1,249}$/, "Expected a Kafka topic's name"),
    startAt: z.iso.datetime({ offset: true, error: "Expected a time such as 2026-03-01T00:00:00Z" }).optional(),
    where: filterSchema.optional(),
    map: z
      .strictObject({ id: path, customer: path, type: path, time: path, source: path, quantity: path })
      .partial()
      .default({}),
    defaults: z
      .strictObject({ customer: name, type: name, source: name, quantity: z.union([z.number(), z.string()]) })
      .partial()
      .default({}),
    properties: z.record(z.string(), path).default({}),
  })
  .superRefine((source, context) => {
    for (const field of ["customer", "type"] as const) {
      if (source.map[field] !== undefined || source.defaults[field] !== undefined) continue;
      context.addIssue({ code: "custom", path: ["map", field], message: `Give ${field} in map or in defaults` });
    }
  });

/** How the records of a topic that the user already has become events. */
export type Source = z.output<typeof sourceSchema>;

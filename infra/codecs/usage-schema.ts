/** Mirrored in schemas/usage-event.avsc. */
export const USAGE_SCHEMA = {
  type: "record",
  name: "UsageEvent",
  namespace: "meterline",
  doc: "One use of something. Its identity is customer, source, type and id.",
  fields: [
    { name: "id", type: "string" },
    { name: "customer", type: "string" },
    { name: "type", type: "string" },
    {
      name: "time",
      type: ["null", { type: "long", logicalType: "timestamp-micros" }],
      default: null,
      doc: "Null means the record's timestamp.",
    },
    { name: "source", type: "string", default: "" },
    { name: "quantity", type: ["null", "string"], default: null, doc: "A decimal number." },
    // Apicurio 2.3 refuses a schema with the default "{}".
    { name: "properties", type: "string", default: "", doc: "A JSON object, or empty for none." },
    {
      name: "leases",
      type: ["null", { type: "map", values: "string" }],
      default: null,
      doc: "For each meter, the lease that admitted this usage.",
    },
  ],
} as const;

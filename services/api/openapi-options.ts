import type { FastifyDynamicSwaggerOptions } from "@fastify/swagger";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import { byKey } from "../../domain/values/index.js";
import { problemSchema } from "./problems.js";

const PROBLEM = {
  description: "A refusal or a failure",
  content: { "application/problem+json": { schema: problemSchema } },
};

export const OPENAPI_OPTIONS: FastifyDynamicSwaggerOptions = {
  openapi: {
    openapi: "3.1.0",
    info: { title: "Meterline", version: "1", description: "Usage billing: events in, invoices out." },
    components: { securitySchemes: { apiKey: { type: "http", scheme: "bearer" } } },
  },
  transform(route) {
    const scope = route.route.config?.scope ?? "admin";
    const schema = {
      ...route.schema,
      security: scope === "public" ? [] : [{ apiKey: [scope] }],
      response: { ...(route.schema?.response as object | undefined), default: PROBLEM },
    };
    return jsonSchemaTransform({ ...route, schema });
  },
  transformObject(given) {
    const document = jsonSchemaTransformObject(given);
    const { components } = document as { components: { schemas: Record<string, unknown> } };
    // Named schemas come in the order in which their modules happened to load.
    components.schemas = Object.fromEntries(Object.entries(components.schemas).sort(byKey));
    return document;
  },
};

import swagger from "@fastify/swagger";
import fastify, {
  type FastifyBaseLogger,
  type FastifyInstance,
  type RawReplyDefaultExpression,
  type RawRequestDefaultExpression,
  type RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { z } from "zod";
import { parseWith } from "../../domain/documents/index.js";
import { OPENAPI_OPTIONS } from "./openapi-options.js";
import { handleError, sendProblem } from "./problems.js";
import { MAX_BODY_BYTES, readBodies } from "./read-bodies.js";
import { refuseUnknown } from "./refuse-unknown.js";
import { type Keys, requireScopes } from "./require-scopes.js";

/** A route gives zod schemas in `schema`, and its scope in `config`. It refuses by throwing a `MeterlineError`. */
export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** Everything that routes share, and no route. */
export async function createApp(
  logger: FastifyBaseLogger,
  keys: Keys,
  onError: typeof handleError = handleError,
): Promise<App> {
  const app = fastify({
    loggerInstance: logger.child({ role: "api" }, { level: logger.level === "info" ? "warn" : logger.level }),
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 60_000,
    frameworkErrors: handleError,
    // Requests that come while it closes are served. Fastify's own refusal is not a problem document.
    return503OnClosing: false,
    // Longer than any URL, so that a name past its limit is refused by its schema and not as an unknown route.
    routerOptions: { maxParamLength: 16_384, ignoreTrailingSlash: true },
  }).withTypeProvider<ZodTypeProvider>();

  app.setValidatorCompiler<z.ZodType>(({ schema }) => (data) => {
    try {
      return { value: parseWith(schema, data, "invalidRequest") };
    } catch (error) {
      return { error: error as Error };
    }
  });
  // A response's schema types and documents it. Checking it as well would only turn an answer into a 500.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  app.setErrorHandler(onError);
  app.setNotFoundHandler((request, reply) => {
    const detail = `There is no route ${request.method} ${request.url.split("?")[0]}`;
    return sendProblem(reply, { status: 404, code: "notFound", detail });
  });
  requireScopes(app, keys);
  readBodies(app);
  refuseUnknown(app);
  await app.register(swagger, OPENAPI_OPTIONS);
  return app;
}

import { STATUS_CODES } from "node:http";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { formatPath, InvalidDocument } from "../../domain/documents/index.js";
import { MeterlineError, messageOf } from "../../domain/values/index.js";

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe("Stable: tell problems apart by this"),
    detail: z.string().describe("For people"),
    problems: z
      .array(
        z.object({ path: z.string(), message: z.string(), line: z.int().optional().describe("In a catalog's text") }),
      )
      .optional(),
  })
  .meta({ id: "Problem" });

type Problem = Omit<z.output<typeof problemSchema>, "type" | "title">;

/** A `MeterlineError` whose code is not here is a 400, unless the code ends in `Conflict`. */
const STATUS_BY_CODE: Readonly<Record<string, number>> = {
  unauthorized: 401,
  sessionExpired: 401,
  forbidden: 403,
  notFound: 404,
  unknownSource: 404,
  conflict: 409,
  archived: 409,
  archiveUnreadable: 409,
  erased: 409,
  notRestored: 409,
  tooFewPartitions: 409,
  idempotencyKeyReused: 409,
  incompleteInvoice: 409,
  nothingToInvoice: 409,
  periodNotEnded: 409,
  notFinal: 409,
  nothingToPush: 409,
  invoiceVoid: 409,
  tooLarge: 413,
  recordTooLarge: 413,
  unsupportedMediaType: 415,
  tooManyRequests: 429,
  archiveUnavailable: 503,
  databaseRestored: 503,
  databaseUnavailable: 503,
  laneStopped: 503,
  ledgerDamaged: 503,
  notLogged: 503,
  notRatedYet: 503,
  logClosed: 503,
  logRefused: 503,
  historyUnavailable: 503,
  logUnavailable: 503,
  overloaded: 503,
  registryRefused: 503,
  registryUnavailable: 503,
  unavailable: 503,
  unknownPartition: 503,
  unknownTopic: 503,
};

/** Of a socket, and the SQLSTATEs for a lost connection, a deadlock, a lack of resources, a shutdown and a standby. */
const OUTAGE_CODES =
  /^(ECONN\w+|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|(08|40|53|57)\w{3}|25006|25P03|55P03)$/;
const MAX_LISTED_PROBLEMS = 100;

/** Answers as RFC 9457 says. A route may add members of its own. */
export function sendProblem(reply: FastifyReply, problem: Problem & Record<string, unknown>): FastifyReply {
  if (problem.status === 401) reply.header("www-authenticate", "Bearer");
  if (problem.status === 503) reply.header("retry-after", "1");
  return reply
    .code(problem.status)
    .type("application/problem+json")
    .send({ type: "about:blank", title: STATUS_CODES[problem.status], ...problem, ...stripeError(reply, problem) });
}

/** Stripe's client takes any answer without an `error` member for a success, whatever its status. */
function stripeError({ request }: FastifyReply, { status, code, detail }: Problem): { error?: object } {
  if (!/^\/v[12]\//.test(request.url)) return {};
  const type = status < 500 ? "invalid_request_error" : "api_error";
  return { error: { type: code === "sessionExpired" ? "temporary_session_expired" : type, code, message: detail } };
}

export function handleError(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  sendProblem(reply, reportedProblem(error, request));
}

/** The problem that an error is to the caller. Those that are not the caller's fault are logged. */
export function reportedProblem(error: unknown, request: FastifyRequest): Problem {
  const problem = problemOf(error, request.routeOptions.bodyLimit);
  const route = `${request.method} ${request.routeOptions.url}`;
  if (problem.status === 503) request.log.warn({ route }, `A request could not be served: ${messageOf(error)}`);
  if (problem.status === 500) request.log.error({ err: error, route }, "A request failed");
  return problem;
}

function problemOf(error: unknown, bodyLimit: number): Problem {
  if (error instanceof MeterlineError) {
    const { code, message: detail } = error;
    const status = STATUS_BY_CODE[code] ?? (code.endsWith("Conflict") ? 409 : 400);
    if (!(error instanceof InvalidDocument)) return { status, code, detail };
    const listed = error.problems.slice(0, MAX_LISTED_PROBLEMS);
    return {
      status,
      code,
      detail,
      problems: listed.map(({ path, message, line }) => ({ path: formatPath(path), message, line })),
    };
  }
  const { code, statusCode = 500 } = error as { code?: unknown; statusCode?: number };
  if (statusCode === 413) {
    return { status: 413, code: "tooLarge", detail: `A request is at most ${bodyLimit / 1024 / 1024} MB` };
  }
  if (statusCode === 404) return { status: 404, code: "notFound", detail: messageOf(error) };
  if (statusCode === 415) return { status: 415, code: "unsupportedMediaType", detail: messageOf(error) };
  if (statusCode < 500) return { status: statusCode, code: "invalidRequest", detail: messageOf(error) };
  if (OUTAGE_CODES.test(String(code))) {
    return { status: 503, code: "databaseUnavailable", detail: "The database is unavailable. Try again." };
  }
  return { status: 500, code: "internal", detail: "Meterline failed to answer. Its log has the cause." };
}

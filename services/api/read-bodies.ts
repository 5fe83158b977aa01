import { promisify } from "node:util";
import { type Gunzip, gunzip } from "node:zlib";
import type { FastifyRequest } from "fastify";
import { findUnstorable } from "../../domain/events/index.js";
import { codeOf, type Json, MeterlineError, messageOf, parseJson } from "../../domain/values/index.js";
import type { App } from "./app.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** `events`: JSON that is checked event by event, so that a bad one spares the rest. `text`: left as a string. `bytes`: a file. */
    body?: "events" | "text" | "bytes";
  }
  interface FastifyRequest {
    /** The body as it was before the route's schema changed it. */
    sentBody: Json;
  }
}

export const MAX_BODY_BYTES = 5 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A body is JSON whatever its media type says, since `curl -d` says that it is a form. An empty one is `{}`. */
export function readBodies(app: App): void {
  app.decorateRequest("sentBody", null);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (request: FastifyRequest, bytes: Buffer) =>
    request.routeOptions.config.body === "bytes"
      ? decoded(request, bytes)
      : parseBody(request, await decoded(request, bytes)),
  );
  app.addHook("preValidation", async (request) => {
    const { body: kind } = request.routeOptions.config;
    if (request.body === undefined) request.body = kind === "text" || kind === "bytes" ? "" : {};
    request.sentBody = request.body as Json;
    for (const part of [request.params, request.query, kind === undefined ? request.body : null]) {
      const fault = findUnstorable(part as Json, 1);
      if (fault) throw new MeterlineError(fault.code, fault.message);
    }
  });
}

/** Inflation stops at the limit, so a small body cannot take more memory than a plain one. */
async function decoded({ headers }: FastifyRequest, bytes: Buffer): Promise<Buffer> {
  const encoding = headers["content-encoding"]?.toLowerCase() || "identity";
  if (encoding === "identity" || bytes.length === 0) return bytes;
  if (encoding !== "gzip" && encoding !== "x-gzip") {
    throw new MeterlineError("unsupportedMediaType", "Content-Encoding must be gzip, or be left out");
  }
  try {
    const inflated: unknown = await promisify(gunzip)(bytes, { maxOutputLength: MAX_BODY_BYTES, info: true });
    const { buffer, engine } = inflated as { buffer: Buffer; engine: Gunzip };
    if (engine.bytesWritten < bytes.length) throw new Error("bytes follow its end");
    return buffer;
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") {
      throw new MeterlineError("tooLarge", "A request is at most 5 MB once inflated");
    }
    throw new MeterlineError("malformed", `The body is not gzip, as Content-Encoding says: ${messageOf(error)}`);
  }
}

function parseBody(request: FastifyRequest, bytes: Buffer): Json {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    throw new MeterlineError("malformed", "The body is gzip. Compress it once, and send Content-Encoding: gzip");
  }
  try {
    const text = utf8.decode(bytes);
    if (request.routeOptions.config.body === "text") return text;
    return text.trim() === "" || request.is404 ? {} : parseJson(text);
  } catch (error) {
    throw new MeterlineError("malformed", `The body cannot be read: ${messageOf(error).toWellFormed()}`);
  }
}

import { fileURLToPath } from "node:url";
import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { MeterlineError } from "../../domain/values/index.js";
import type { ArchivePlace } from "../archive/file-store.js";

export interface ArchiveSettings {
  readonly place: ArchivePlace;
  /** An ISO 8601 duration. Without one the archive is only read. */
  readonly retention: string | undefined;
}

const MAX_RETENTION_DAYS = 36_600;
const S3_URL = /^s3:\/\/([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:\/[^/?#]+)*)\/?$/;

function isRetention(text: string): boolean {
  try {
    const days = Temporal.Duration.from(text).total({ unit: "days", relativeTo: "2000-01-01" });
    return days >= 0 && days <= MAX_RETENTION_DAYS;
  } catch {
    return false;
  }
}

/** Undefined for anything but an absolute path on this machine. */
function folderOf(url: string): string | undefined {
  try {
    return /^file:\/[^?#]*$/.test(url) ? fileURLToPath(url) : undefined;
  } catch {
    return undefined;
  }
}

/** AWS's own are checked only where the archive uses them. */
export const archiveVariables = z
  .object({
    METERLINE_RETENTION: z.string().refine(isRetention, "must be an ISO 8601 duration, such as P90D or P13M"),
    METERLINE_ARCHIVE_URL: z
      .string()
      .refine(
        (url) => folderOf(url) !== undefined || (S3_URL.test(url) && !/\/\.\.?(\/|$)/.test(url)),
        "must be file:///ABSOLUTE/PATH or s3://BUCKET/PREFIX",
      ),
    AWS_REGION: z.string(),
    AWS_DEFAULT_REGION: z.string(),
    AWS_ENDPOINT_URL: z.string(),
    AWS_ENDPOINT_URL_S3: z.string(),
    AWS_ACCESS_KEY_ID: z.string(),
    AWS_SECRET_ACCESS_KEY: z.string(),
    AWS_SESSION_TOKEN: z.string(),
  })
  .partial();

type Variables = z.output<typeof archiveVariables>;

export function archiveSettings(variables: Variables): ArchiveSettings | undefined {
  const { METERLINE_ARCHIVE_URL: url, METERLINE_RETENTION: retention } = variables;
  if (url === undefined) {
    if (retention !== undefined) refuse("METERLINE_RETENTION needs METERLINE_ARCHIVE_URL, where old history goes");
    return undefined;
  }
  const path = folderOf(url);
  return { retention, place: path === undefined ? bucketOf(url, variables) : { kind: "folder", path } };
}

function bucketOf(url: string, variables: Variables): ArchivePlace {
  const [, bucket = "", folder = ""] = S3_URL.exec(url) ?? [];
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = variables;
  const sessionToken = variables.AWS_SESSION_TOKEN;
  const keys = accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
  if (keys === undefined && (accessKeyId || secretAccessKey))
    refuse("Set both of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
  const endpoint = variables.AWS_ENDPOINT_URL_S3 ?? variables.AWS_ENDPOINT_URL;
  const region = variables.AWS_REGION ?? variables.AWS_DEFAULT_REGION ?? (endpoint && "us-east-1");
  if (!region || !/^[\w-]+$/.test(region)) refuse("An archive in S3 needs AWS_REGION, such as eu-west-1");
  if (endpoint !== undefined && !(/^https?:\/\/[^?#@]+$/.test(endpoint) && URL.canParse(endpoint)))
    refuse("AWS_ENDPOINT_URL_S3 must be an http or https URL, such as http://127.0.0.1:8333");
  // The machine's own role is for Amazon, and is not offered to another server.
  if (endpoint !== undefined && keys === undefined)
    refuse("An archive at an endpoint of its own needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  return { kind: "s3", bucket, prefix: folder && `${folder.slice(1)}/`, region, endpoint, keys };
}

function refuse(message: string): never {
  throw new MeterlineError("invalidConfig", message);
}

import type { z } from "zod";
import { MeterlineError } from "../values/index.js";

export type Path = readonly PropertyKey[];

/** A fault in a document that a user wrote, and its place. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  /** Where the document was given as text. */
  readonly line?: number;
}

const MAX_LISTED = 20;

export class InvalidDocument extends MeterlineError {
  constructor(
    code: string,
    readonly problems: readonly Problem[],
  ) {
    const listed = problems
      .slice(0, MAX_LISTED)
      .map(({ path, message, line }) => `${line ? `line ${line}, ` : ""}${formatPath(path)}: ${message}`);
    if (problems.length > MAX_LISTED) listed.push(`and ${problems.length - MAX_LISTED} more`);
    super(code, listed.join("\n"));
  }
}

export function formatPath(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").replace(/^\./, "") || "top level";
}

/** Parses, or throws an `InvalidDocument` with this code. */
export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown, code: string): z.output<Schema> {
  const result = schema.safeParse(value, { error: plainMessage });
  if (result.success) return result.data;
  throw new InvalidDocument(code, result.error.issues.flatMap(problemsOf));
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  const choices = issue.code === "invalid_value" ? issue.values : issue.code === "invalid_union" && issue.options;
  if (Array.isArray(choices)) return `must be one of ${choices.join(", ")}`;
  return issue.code === "invalid_type" && issue.input === undefined ? "is required" : undefined;
}

function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  if (issue.code !== "unrecognized_keys") return [{ path: issue.path, message: issue.message }];
  return issue.keys.map((key) => ({ path: [...issue.path, key], message: "unknown key" }));
}

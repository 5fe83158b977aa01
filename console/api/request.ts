import { currentKey, signOut } from "./session.js";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

interface RequestOptions {
  /** Makes it a POST. */
  readonly body?: object;
  readonly key?: string | null;
  readonly signal?: AbortSignal;
}

/** `path` is relative to the console's own address. It fails only with an `ApiError`. */
export async function request<Answer>(path: string, options: RequestOptions = {}): Promise<Answer> {
  const { body, key = currentKey(), signal } = options;
  let response: Response;
  let answer: unknown;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${key}`, ...(body && { "content-type": "application/json" }) },
      body: JSON.stringify(body),
      cache: "no-store",
      signal,
    });
    answer = await response.json();
  } catch {
    throw new ApiError("unreachable", "Meterline does not answer. Check that it is running.");
  }
  if (response.ok) return answer as Answer;
  const { code = "unknown", detail = `The answer was ${response.status}` } = answer as Record<string, string>;
  if (response.status === 401 && key === currentKey()) signOut(detail);
  throw new ApiError(code, detail);
}

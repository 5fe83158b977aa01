/** The options of a request whose body is sent as it is. */
export function rawBody(content: string | Blob): { body: never; bodySerializer(): string | Blob } {
  return { body: content as never, bodySerializer: () => content };
}

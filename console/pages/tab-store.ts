/** What a page keeps for as long as its tab. */
export function recall<Value>(name: string): Value | undefined {
  const text = sessionStorage.getItem(`meterline.${name}`);
  return text === null ? undefined : (JSON.parse(text) as Value);
}

/** Undefined forgets it. Returns false where the browser has no room, and then keeps no older value either. */
export function keep(name: string, value: unknown): boolean {
  sessionStorage.removeItem(`meterline.${name}`);
  try {
    if (value !== undefined) sessionStorage.setItem(`meterline.${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

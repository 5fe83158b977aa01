/** `quantityMismatch` as "Quantity mismatch". */
export function sentence(code: string): string {
  const words = code.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A group or a filter on one line. */
export function pairs(values: object): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(", ");
}

/** `quantityMismatch` as "Quantity mismatch". */
export function sentence(code: string): string {
  const words = code.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A group or a filter on one line. */
export function pairs(values: object): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}: ${inline(value)}`)
    .join(", ");
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" && value !== null ? `(${pairs(value)})` : String(value);
}

/** Why a draft is held. The API names a group in JSON, which it may have cut short. */
export function heldReason(reason: string): string {
  return reason.replace(/\{".*\}/, (json) => {
    try {
      return inline(JSON.parse(json));
    } catch {
      return json;
    }
  });
}

/** The grant that a plan renews each period has an id that says nothing to a reader. */
export function grantName(id: string): string {
  return id.startsWith("plan:") ? "Plan credit" : id;
}

const INVOICE_KINDS: Readonly<Record<string, string>> = { cycle: "Cycle", advance: "In advance", oneOff: "One-off" };

export function invoiceKind(kind: string): string {
  return INVOICE_KINDS[kind] ?? sentence(kind);
}

export function payloadText(base64: string): string {
  return new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}

import { hash } from "node:crypto";

/** 128 bits of SHA-256, in hex. No part holds a NUL, so different parts give different input. */
export function digest(...parts: readonly (string | number)[]): string {
  return hash("sha256", parts.length === 1 ? String(parts[0]) : parts.join("\0")).slice(0, 32);
}

/** A version 8 UUID that depends on its parts alone, so that every process and every replay names a thing alike. */
export function derivedId(...parts: readonly (string | number)[]): string {
  const hex = digest(...parts);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20)}`;
}

const UUID_LAYOUT = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
/** By its code: what each character can stand for in the layout. A regular expression takes five times as long. */
const STANDS_FOR = Uint8Array.from({ length: 128 }, (_, code) =>
  /[\da-f]/.test(String.fromCharCode(code)) ? UUID_LAYOUT.charCodeAt(0) : code === UUID_LAYOUT.charCodeAt(8) ? code : 0,
);

/** In lower case. */
export function isUuid(text: string): boolean {
  if (text.length !== UUID_LAYOUT.length) return false;
  for (let index = 0; index < text.length; index++)
    if (STANDS_FOR[text.charCodeAt(index)] !== UUID_LAYOUT.charCodeAt(index)) return false;
  return true;
}

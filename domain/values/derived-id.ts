import { hash } from "node:crypto";

/** 128 bits of SHA-256, in hex. No part holds a NUL, so different parts give different input. */
export function digest(...parts: readonly (string | number)[]): string {
  return hash("sha256", parts.join("\0")).slice(0, 32);
}

/** A version 8 UUID that depends on its parts alone, so that every process and every replay names a thing alike. */
export function derivedId(...parts: readonly (string | number)[]): string {
  const hex = digest(...parts);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20)}`;
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(text);
}

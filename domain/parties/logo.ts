import { z } from "zod";

const MAX_LOGO_BYTES = 256 * 1024;
const DATA_URL = /^data:image\/(?:png|jpeg);base64,/;

export const logoSchema = z
  .string()
  .regex(DATA_URL, "must be a PNG or JPEG as a data URL, such as data:image/png;base64,iVBOR…")
  .refine((url) => logoBytes(url).length <= MAX_LOGO_BYTES, "must be at most 256 KB")
  .describe("A PNG or JPEG of at most 256 KB, as a data URL");

export function logoBytes(url: string): Buffer {
  return Buffer.from(url.replace(DATA_URL, ""), "base64");
}

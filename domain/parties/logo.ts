import { inflateSync } from "node:zlib";
import { z } from "zod";

const MAX_BYTES = 256 * 1024;
const MAX_PIXELS = 2_000_000;
const DATA_URL = /^data:image\/png;base64,/;
/** A PNG's signature, and the start of its header. */
const START = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

export const logoSchema = z
  .string()
  .superRefine((url, context) => {
    const fault = faultOf(url);
    if (fault) context.addIssue(fault);
  })
  .describe("A PNG of at most 256 KB and 2 million pixels, as a data URL");

export function logoBytes(url: string): Buffer {
  return Buffer.from(url.replace(DATA_URL, ""), "base64");
}

/** Final invoices keep their logo, so one that cannot be drawn is refused before any has it. */
function faultOf(url: string): string | undefined {
  const png = logoBytes(url);
  if (!DATA_URL.test(url) || !png.subarray(0, START.length).equals(START)) {
    return "must be a PNG as a data URL, which starts with data:image/png;base64,iVBOR";
  }
  if (png.length > MAX_BYTES) return "must be at most 256 KB";
  try {
    if (png.readUInt32BE(16) * png.readUInt32BE(20) > MAX_PIXELS) return "must have at most 2 million pixels";
    const data: Buffer[] = [];
    for (let at = 8; png.toString("latin1", at + 4, at + 8) !== "IEND"; at += 12 + png.readUInt32BE(at)) {
      if (png.toString("latin1", at + 4, at + 8) === "IDAT")
        data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
    }
    // A pixel has at most eight bytes, and a row one more.
    inflateSync(Buffer.concat(data), { maxOutputLength: 9 * MAX_PIXELS });
    return undefined;
  } catch {
    return "is a PNG that is cut short or damaged";
  }
}

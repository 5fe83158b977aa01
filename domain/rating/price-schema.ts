import { z } from "zod";
import type { Price } from "./price.js";
import { flat, flatSchema } from "./prices/flat.js";
import { graduated, graduatedSchema } from "./prices/graduated.js";
import { packagePrice, packageSchema } from "./prices/package.js";
import { percentage, percentageSchema } from "./prices/percentage.js";
import { unit, unitSchema } from "./prices/unit.js";
import { volume, volumeSchema } from "./prices/volume.js";

export const priceSchema = z.discriminatedUnion("model", [
  flatSchema,
  unitSchema,
  graduatedSchema,
  volumeSchema,
  packageSchema,
  percentageSchema,
]);

export type PriceSpec = z.output<typeof priceSchema>;

export function compilePrice(spec: PriceSpec): Price {
  switch (spec.model) {
    case "flat":
      return flat(spec);
    case "unit":
      return unit(spec);
    case "graduated":
      return graduated(spec);
    case "volume":
      return volume(spec);
    case "package":
      return packagePrice(spec);
    case "percentage":
      return percentage(spec);
  }
}

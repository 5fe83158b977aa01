import { z } from "zod";
import { DAY_US, formatInstant, type Interval, parseInstant } from "../values/index.js";

/** The books count days and months in UTC. */
export const monthSchema = z
  .string()
  .regex(/^(?:19[7-9]|2[01]\d)\d-(?:0[1-9]|1[0-2])$/, "must be a month between 1970 and 2199, such as 2026-03")
  .transform((text) => monthAt(parseInstant(`${text}-01`) as number));

export function monthAt(us: number): Interval {
  const date = new Date(Math.floor(us / 1000));
  const startOf = (later: number): number => Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later) * 1000;
  return { fromUs: startOf(0), toUs: startOf(1) };
}

export function formatMonth({ fromUs }: Interval): string {
  return formatInstant(fromUs).slice(0, 7);
}

export function dayAt(us: number): number {
  return us - (us % DAY_US);
}

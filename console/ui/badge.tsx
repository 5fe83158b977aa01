import type { JSX } from "preact";
import { sentence } from "../format/words.js";

const TONES: Readonly<Record<string, readonly string[]>> = {
  good: ["rated", "final", "active", "promoted", "open", "paid", "delivered"],
  warn: ["unrated", "held", "unpaid", "partlyPaid"],
  bad: ["rejected", "failed", "stopped", "overdue"],
  info: ["ready", "running", "promoting", "queued", "scheduled"],
};

export function Badge({ status }: { readonly status: string }): JSX.Element {
  const tone = Object.keys(TONES).find((name) => TONES[name]?.includes(status)) ?? "";
  return <span class={`badge ${tone}`}>{sentence(status)}</span>;
}

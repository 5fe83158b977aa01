import type { Schemas } from "../../sdk/client/index.js";

export type Summary = Schemas["CustomerSummary"];

export interface SummaryProps {
  readonly summary: Summary;
}

/** As the invoice names it. */
export function chargeName({ meters }: Summary, charge: string): string {
  return meters.flatMap(({ charges }) => charges).find((each) => each.charge === charge)?.displayName ?? charge;
}

export function meterName(summary: Summary, meter: string): string {
  const charges = summary.meters.find((each) => each.meter === meter)?.charges ?? [];
  return (charges.length === 1 && charges[0]?.displayName) || meter;
}

export const REFRESH_MS = 30_000;

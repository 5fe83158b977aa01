import { type LineName, NO_GROUP } from "../billing/index.js";
import { formatInstant, MeterlineError } from "../values/index.js";
import type { Account } from "./account.js";
import type { Line } from "./line.js";
import type { Period, Variance } from "./period.js";

const nameOf = ({ startUs, endUs }: Period): string => `${formatInstant(startUs)} to ${formatInstant(endUs)}`;

/** The refusal of something that needs an erased cycle's events. */
export function erasedCycle(customer: string, period: Period, consequence: string): MeterlineError {
  return new MeterlineError("erased", `The cycle ${nameOf(period)} of ${customer} is erased, and ${consequence}`);
}

export function hasUsageLines({ lines }: Period): boolean {
  return [...lines.values()].some(({ kind }) => kind === "usage");
}

/** What still needs the properties of the account's events, if anything does. All its periods must be loaded. */
export function whyNotErasable({ periods, setAside }: Account, nowUs: number): string | undefined {
  if (setAside !== null) return "The account is set aside, and its events wait for a replay";
  // Frozen, it would bill nothing that is used until its end.
  const running = periods.find(({ retired, closedUs, endUs }) => !retired && closedUs !== null && endUs > nowUs);
  if (running) return `The cycle ${nameOf(running)} was lengthened after its close. Wait for its end, or cancel it`;
  for (const period of periods.filter(({ closedUs }) => closedUs === null)) {
    if (!period.retired && (hasUsageLines(period) || period.held !== null))
      return `The cycle ${nameOf(period)} has usage and is open. Wait for its invoice ${period.id}, or finalize it`;
    const corrected = periods.find(({ billedIn, erased }) => billedIn === period.id && !erased);
    if (corrected && period.carriedFacts > 0)
      return `A correction to the cycle ${nameOf(corrected)} waits for the invoice ${period.id}`;
  }
  return undefined;
}

/** The closed cycles, and those that a change of subscription has emptied and that still name their groups. */
export function erasablePeriods({ periods }: Account): Period[] {
  return periods.filter(
    (period) => !period.erased && (period.retired ? hasUsageLines(period) : period.closedUs !== null),
  );
}

/** A key that tells the line from the others of its charge, and has no group. */
const bareKey = (charge: string | null, name: string): string => `${charge}\0\0\0\0${name}`;

/** The period's lines that have a group, as they are named without it. */
export function erasedNames({ lines }: Period): (LineName & Pick<Line, "id" | "period">)[] {
  return [...lines.values()]
    .filter(({ kind, group }) => kind === "usage" && Object.keys(group).length > 0)
    .map((line) => ({ ...line, key: bareKey(line.charge, line.id), group: NO_GROUP }));
}

/** The period's variance, under the keys of `erasedNames`. It may have lines that were never billed. */
export function erasedVariance({ lines }: Period, variance: Variance): Variance {
  const renamed = [...variance.lines].map(([key, by], index) => {
    const [charge = "", groupKey = ""] = key.split("\0");
    return [charge === "" || groupKey === "" ? key : bareKey(charge, lines.get(key)?.id ?? `${index}`), by] as const;
  });
  return { ...variance, lines: new Map(renamed) };
}

import type { Context } from "../history/index.js";
import type { Books } from "./books.js";
import type { Findings } from "./discrepancy.js";

const MAX_GAPS = 100;

/** By lane: how many facts were found, and the sum of their sequences. */
export type SequenceSums = Map<number, { count: bigint; total: bigint }>;

export function addSequences(all: SequenceSums, contexts: readonly Context[]): void {
  for (const { lane, sums } of contexts) {
    for (const { facts, sequences } of sums) {
      const { count = 0n, total = 0n } = all.get(lane) ?? {};
      all.set(lane, { count: count + BigInt(facts), total: total + sequences });
    }
  }
}

/** A lane's stored facts are numbered from 1 to the sink's cursor. Only a run over all the facts can tell. */
export async function checkSequences(
  { audit, scope, horizon, archivedUntilUs }: Books,
  findings: Findings,
  found: SequenceSums,
): Promise<void> {
  if ((scope.customer ?? scope.from ?? scope.to ?? archivedUntilUs) !== undefined) return;
  for (const { lane, storedSequence } of horizon.lanes) {
    const last = BigInt(storedSequence);
    const { count = 0n, total = 0n } = found.get(lane) ?? {};
    if (count === last && total === (last * (last + 1n)) / 2n) continue;
    for (const { before, sequence } of await audit.sequenceBreaks(lane, storedSequence, MAX_GAPS)) {
      const message =
        sequence === before
          ? `Lane ${lane} has fact ${sequence} twice`
          : `Lane ${lane} has no facts from ${before + 1} to ${sequence - 1}`;
      findings.add("sequenceGap", { customer: null }, message, `${before + 1}`, `${sequence}`);
    }
  }
}

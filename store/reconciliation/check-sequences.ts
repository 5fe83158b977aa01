import { sumOf } from "../../domain/values/decimal.js";
import { type Books, groupBy } from "./books.js";
import type { Findings } from "./discrepancy.js";

const MAX_GAPS = 100;

/** A lane's stored facts are numbered from 1 to the sink's cursor. Only a run over all the facts can tell. */
export async function checkSequences({ tx, scope, horizon, contexts }: Books, findings: Findings): Promise<void> {
  if (scope.customer !== undefined || scope.from !== undefined || scope.to !== undefined) return;
  const byLane = groupBy(contexts, ({ lane }) => lane);
  for (const { lane, storedSequence } of horizon.lanes) {
    const sums = (byLane.get(lane) ?? []).flatMap((context) => context.sums);
    const last = BigInt(storedSequence);
    const [count, total] = [sumOf(sums, ({ facts }) => BigInt(facts)), sumOf(sums, ({ sequences }) => sequences)];
    if (count === last && total === (last * (last + 1n)) / 2n) continue;
    const gaps = await tx.query<{ before: number; sequence: number }>(
      `select * from (
         select sequence, lag(sequence, 1, 0::bigint) over (order by sequence) as before
         from (select sequence from processed_usage_facts where lane = $1 union all select $2::bigint + 1) stored
       ) pairs where sequence <> before + 1 order by sequence limit ${MAX_GAPS}`,
      [lane, storedSequence],
    );
    for (const { before, sequence } of gaps) {
      const message =
        sequence === before
          ? `Lane ${lane} has fact ${sequence} twice`
          : `Lane ${lane} has no facts from ${before + 1} to ${sequence - 1}`;
      findings.add("sequenceGap", { customer: null }, message, `${before + 1}`, `${sequence}`);
    }
  }
}

import { Decimal } from "decimal.js";
import type { Fact } from "../../domain/facts/index.js";
import type { Database } from "../../infra/db/database.js";
import { historyIn } from "../../store/history/index.js";

const ALL = 1_000_000;

/** Through the port, since ClickHouse has no views. */
export async function storedFacts(db: Database): Promise<Fact[]> {
  const lanes = await db.query<{ lane: number; last: number }>("select lane, last_sequence as last from lanes");
  const facts: Fact[] = [];
  for (const { lane, last } of lanes) facts.push(...(await historyIn(db).facts.ofLane(lane, 0, last)));
  return facts;
}

/** By lane, then offset. */
export function storedEvents(db: Database) {
  return historyIn(db).events.list({}, { lane: 0, offset: -1 }, ALL);
}

export function signedSum(facts: readonly Fact[], figure: "totalCost" | "walletDebitAmount" = "totalCost"): number {
  return facts.reduce((sum, fact) => sum.plus(Decimal.mul(fact[figure], fact.sign)), new Decimal(0)).toNumber();
}

import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";
import type { Audit, AuditScope } from "./audit.js";
import type { EventHistory, LaneOffsets } from "./events.js";
import type { FactHistory } from "./facts.js";
import type { RowHistory } from "./rows.js";
import type { TotalHistory } from "./totals.js";
import type { VerdictHistory } from "./verdicts.js";
import type { WalletHistory } from "./wallet.js";
import type { EventWriter, FactWriter } from "./writers.js";

/** The stored events and facts. `test/history/` holds a back end to this contract. */
export interface History {
  readonly events: EventHistory;
  readonly facts: FactHistory;
  readonly rows: RowHistory;
  readonly totals: TotalHistory;
  readonly verdicts: VerdictHistory;
  readonly wallet: WalletHistory;
  /** One at a time, in a snapshot. */
  audit(scope: AuditScope, horizon: LaneOffsets): Audit;
}

export interface HistoryBackEnd {
  /**
   * As far as the sinks' cursors stand in this transaction of the books. Periods and replay jobs belong to
   * the books, and a back end reads what it needs of them in the same transaction.
   */
  in(tx: Sql): History;
  eventWriter(needs: Needs<"db" | "clock">): EventWriter;
  factWriter(needs: Needs<"db" | "clock">): FactWriter;
}

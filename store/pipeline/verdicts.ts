import { sql } from "kysely";
import { Rejection, type Verdict } from "../../domain/events/index.js";
import { type Arrival, timeOf } from "../../domain/pipeline/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { later, type Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";

export interface Judged {
  readonly arrival: Arrival;
  readonly verdict: Verdict;
}

/** A record's verdict is its row of the highest revision. Under revision 0, a rated record has none. */
export async function saveVerdicts(tx: Sql, revision: number, judged: readonly Judged[]): Promise<void> {
  const identityOf = ({ event }: Arrival): { customer?: string; type?: string } =>
    event instanceof Rejection ? event.identity : event;
  await insertRows(later(tx), "verdicts", judged, {
    lane: ["int", ({ arrival }) => arrival.lane],
    offset: ["bigint", ({ arrival }) => arrival.offset],
    revision: ["int", () => revision],
    status: ["text", ({ verdict }) => verdict.status],
    code: ["text", ({ verdict }) => verdict.code ?? null],
    message: ["text", ({ verdict }) => verdict.message ?? null],
    customer: ["text", ({ arrival }) => identityOf(arrival).customer ?? null],
    type: ["text", ({ arrival }) => identityOf(arrival).type ?? null],
    event_time: ["timestamptz", ({ arrival }) => formatInstant(timeOf(arrival))],
  });
}

/** The rest of a `select` of the verdicts that stand on events which the account `a` has had while it was set aside. */
export const SET_ASIDE_EVENTS = sql`from verdicts v
  where v.customer = a.customer and v.status = 'unrated' and v.code = 'setAside'
  and not exists (select from erasures e where e.customer = v.customer and v.event_time < e.before_at) and not exists (
    select from verdicts n where n.lane = v.lane and n."offset" = v."offset" and n.revision > v.revision)`;

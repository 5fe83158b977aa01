import { Rejection } from "../../domain/events/index.js";
import { AccountFault, type Arrival } from "../../domain/pipeline/index.js";
import { codeOf, MeterlineError } from "../../domain/values/index.js";
import type { Database, Sql } from "../../infra/db/database.js";

/** SQLSTATE classes that condemn the data and not the server: data exception, and program limit exceeded. */
const REFUSED_DATA = /^(22|54)...$/;

type Rate = (db: Database, arrivals: readonly Arrival[]) => Promise<unknown>;

/**
 * Finds the account that fails a batch, by rating halves of it in transactions that are rolled back. Undefined where
 * no one account is to blame: an outage, or a failure that a batch with no accounts meets too, is only retried.
 */
export async function findFaultyAccount(
  db: Database,
  arrivals: readonly Arrival[],
  error: unknown,
  rate: Rate,
): Promise<AccountFault | undefined> {
  if (error instanceof AccountFault) return error;
  if (codeOf(error) !== undefined && !refusesData(error)) return undefined;
  const customerOf = ({ event }: Arrival): string | undefined =>
    event instanceof Rejection ? undefined : event.customer;
  function failureOf(customers: readonly (string | undefined)[]): Promise<unknown> {
    const chosen = new Set(customers);
    const part = arrivals.filter((arrival) => chosen.has(customerOf(arrival)));
    return rehearse(db, (trial) => rate(trial, part));
  }

  let suspects = [...new Set(arrivals.map(customerOf))].filter((customer) => customer !== undefined);
  if (suspects.length === 0 || (await failureOf([])) || !(await failureOf(suspects))) return undefined;
  while (suspects.length > 1) {
    const half = suspects.slice(0, suspects.length >> 1);
    suspects = (await failureOf(half)) ? half : suspects.slice(half.length);
  }
  const cause = await failureOf(suspects);
  return cause ? new AccountFault(suspects[0] as string, cause) : undefined;
}

/** Runs `work` on a database whose transactions roll back. Returns what the data made it throw; an outage is thrown. */
async function rehearse(db: Database, work: (db: Database) => Promise<unknown>): Promise<unknown> {
  const rollBack = new Error("The rehearsal is over");
  let outage: unknown;
  let failure: unknown;
  function note(error: unknown): never {
    if (!refusesData(error)) outage ??= error;
    throw error;
  }
  const watched = (sql: Sql): Sql => ({
    query: <Row>(text: string, params?: readonly unknown[]) => sql.query<Row>(text, params).catch(note),
    copy: (target, rows) => sql.copy(target, rows).catch(note),
  });
  const transaction = (body: (tx: Sql) => Promise<unknown>): Promise<never> =>
    db.transaction(async (tx) => {
      await body(watched(tx)).catch((error: unknown) => {
        failure = error;
      });
      throw rollBack;
    });
  await work({ ...watched(db), schema: db.schema, close: () => db.close(), transaction }).catch((error: unknown) => {
    if (error !== rollBack) throw error;
  });
  if (outage) throw outage;
  if (failure instanceof MeterlineError && LANE_REFUSALS.includes(failure.code)) throw failure;
  return failure;
}

const LANE_REFUSALS = ["databaseRestored", "newerSchema", "staleBatch"];

function refusesData(error: unknown): boolean {
  return REFUSED_DATA.test(String(codeOf(error)));
}

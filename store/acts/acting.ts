import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { userInfo } from "node:os";
import { formatInstant } from "../../domain/values/index.js";
import type { Database, Sql } from "../../infra/db/database.js";

export interface Actor {
  readonly actor: string;
  readonly keyId: string | null;
}

/** One request or command that may change something. */
export interface Act extends Actor {
  readonly id: string;
  readonly time: string;
  readonly action: string;
}

const current = new AsyncLocalStorage<Act>();
const running = new Set<Act>();

export function newAct(actor: Actor, action: string, nowUs: number): Act {
  return { ...actor, id: randomUUID(), time: formatInstant(nowUs), action };
}

/** Whoever runs this process, which holds the database and needs no key. */
export function localActor(): Actor {
  try {
    return { actor: `cli:${userInfo().username}`, keyId: null };
  } catch {
    // A container's user may have no name.
    return { actor: `cli:${process.getuid?.()}`, keyId: null };
  }
}

/** What `work` changes through an `acting` database, until it ends, is put down to this act. */
export async function asAct<Result>(act: Act, work: () => Result | Promise<Result>): Promise<Result> {
  running.add(act);
  try {
    return await current.run(act, work);
  } finally {
    running.delete(act);
    // While it is enabled, every promise of the process costs more.
    if (running.size === 0) current.disable();
  }
}

/** Tells each transaction of an act whose it is, so that the change and its entry are committed together. */
export function acting(db: Database): Database {
  function actNow(): Act | undefined {
    const act = current.getStore();
    return act && running.has(act) ? act : undefined;
  }
  const transaction: Database["transaction"] = (work, options) => {
    const act = options?.snapshot ? undefined : actNow();
    return act ? db.transaction((tx) => announce(tx, act).then(() => work(tx))) : db.transaction(work, options);
  };
  return {
    ...db,
    transaction,
    query: (text, params) => (actNow() ? transaction((tx) => tx.query(text, params)) : db.query(text, params)),
  };
}

/** Records an act by its outcome, where the rows that it wrote would tell nothing. */
export function noteAct(db: Database, act: Act, kind: string, id: string, outcome: object): Promise<void> {
  return db.transaction(async (tx) => {
    await announce(tx, act);
    await tx.query("select act_change($1, $2, null, null, null, $3::text::json)", [kind, id, JSON.stringify(outcome)]);
  });
}

/** What the transaction changes from here on is in no entry. */
export async function leaveAct(tx: Sql): Promise<void> {
  await tx.query("select set_config('meterline.act', '', true)");
}

async function announce(tx: Sql, act: Act): Promise<void> {
  await tx.query("select set_config('meterline.act', $1, true)", [JSON.stringify(act)]);
}

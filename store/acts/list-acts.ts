import { type Expression, sql } from "kysely";
import { z } from "zod";
import { type Change, changesOf, mainChange, type Write, withCatalogs } from "../../domain/acts/index.js";
import { formatInstant, grouped, isUuid } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import type { Needs } from "../needs.js";
import type { Act } from "./acting.js";

export interface AuditEntry extends Act, Change {
  readonly changes: readonly Change[];
  readonly moreChanges: number;
}

export interface AuditQuery extends PageRequest {
  readonly target?: string;
  readonly actor?: string;
  readonly action?: string;
  readonly from?: number;
  readonly to?: number;
}

/** Of one entry. A catalog can import any number of subscriptions. */
const MAX_LISTED_WRITES = 50;

/** Newest first. */
export async function listActs(
  { db, catalogs }: Needs<"catalogs" | "db">,
  { target, actor, action, from, to, cursor, limit }: AuditQuery,
): Promise<Page<AuditEntry>> {
  const before = readCursor(cursor, z.tuple([z.int(), z.string().refine(isUuid)]));
  const matching = target === undefined ? undefined : concerns(target);
  let acts = builder(db).selectFrom("acts").selectAll();
  if (before) acts = acts.where(sql<boolean>`(position, id) < (${before[0]}::bigint, ${before[1]}::uuid)`);
  if (matching) acts = acts.where(sql<boolean>`acts.id in (select act from act_changes c where ${matching})`);
  if (actor !== undefined) {
    acts = isUuid(actor) ? acts.where("key_id", "=", actor) : acts.where(sql<boolean>`md5(actor) = md5(${actor})`);
  }
  if (action !== undefined) acts = acts.where(sql<boolean>`${action} in (action, split_part(action, '.', 1))`);
  if (from !== undefined) acts = acts.where("acted_at", ">=", instant(from));
  if (to !== undefined) acts = acts.where("acted_at", "<", instant(to));
  const rows = await acts
    .orderBy("position", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const { data, next } = pageOf(rows, limit, ({ position, id }) => [position, id]);
  const ids = data.map(({ id }) => id);
  const writes = grouped(await writesOf(db, ids, matching), ({ act }) => act);
  const history = await catalogs.load(db);
  const entries = data.map(({ id, acted_at, actor, key_id: keyId, action }): AuditEntry => {
    const own = writes.get(id) ?? [];
    const changes = changesOf(
      action,
      own.map((write) => withCatalogs(history, write)),
    );
    const moreChanges = (own[0]?.total ?? 0) - own.length;
    return { id, time: formatInstant(acted_at), actor, keyId, action, ...mainChange(changes), changes, moreChanges };
  });
  return { data: entries, next };
}

/** A condition on the change `c`. A customer and an invoice stand for all that is theirs, and a bare id for any kind. */
function concerns(target: string): Expression<boolean> {
  const [, kind = "", id = ""] = /^(\w+):(.*)$/s.exec(target) ?? [];
  const named = kind === "customer" ? sql`c.customer = ${id}` : sql`(c.id = ${id} and c.kind = ${kind})`;
  return sql`(${named} or c.invoice = ${kind === "invoice" ? id : target} or c.id = ${target} or c.customer = ${target})`;
}

/** In order. Of an act with too many: its first, then those that the filter matches, then the earliest. */
async function writesOf(
  db: Sql,
  acts: readonly string[],
  matching: Expression<boolean> = sql`true`,
): Promise<(Write & { act: string; total: number })[]> {
  const { rows } = await sql<Write & { act: string; total: number }>`
    select a.act, n.total, w.kind, w.id, w.customer, w.before, w.after from unnest(${acts}::uuid[]) a(act),
      lateral (select count(*) as total from act_changes where act = a.act) n,
      lateral (select * from act_changes c where act = a.act
               order by position = (select min(position) from act_changes where act = a.act) desc,
                        (${matching}) is true desc, position limit ${sql.lit(MAX_LISTED_WRITES)}) w
    order by w.position`.execute(builder(db));
  return rows;
}

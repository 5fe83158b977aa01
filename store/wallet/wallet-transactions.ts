import { z } from "zod";
import type { Account, Grant } from "../../domain/accounts/index.js";
import { decimal, formatDecimal, formatInstant } from "../../domain/values/index.js";
import {
  compareKeys,
  ENTRY_KINDS,
  type EntryKey,
  type GrantEntry,
  grantEntries,
  hasStarted,
} from "../../domain/wallet/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { loadGrants } from "../accounts/index.js";
import { historyIn, type WalletRow } from "../history/index.js";
import type { Needs } from "../needs.js";
import { loadWallet, type WalletQuery } from "./wallets.js";

/** The public form. */
export interface WalletTransaction {
  readonly id: string;
  readonly kind: "grant" | "debit" | "refund" | "expiry" | "revocation";
  readonly time: string;
  /** What it adds to the balance. */
  readonly amount: string;
  readonly currency: string;
  readonly grantId: string;
  readonly factId: string | null;
}

/** The list merges stored movements with derived entries, so a cursor is a place in each. */
type Place = readonly [movementId: number, entry: EntryKey];
const placeSchema = z.tuple([z.int(), z.tuple([z.int(), z.string(), z.enum(ENTRY_KINDS)])]);

/** Oldest first unless `order` says otherwise, in one currency, of the grants that have started. They add up to the balance. */
export function listWalletTransactions(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  query: WalletQuery & PageRequest & { readonly order?: "newest" },
): Promise<Page<WalletTransaction>> {
  const { customer, limit, order } = query;
  const [direction, edge] = order ? [-1, Number.MAX_SAFE_INTEGER] : [1, -1];
  const start: Place = readCursor(query.cursor, placeSchema) ?? [edge, [edge, "", "grant"]];
  return runtime.db.transaction(
    async (tx) => {
      const nowUs = runtime.clock.nowUs();
      const wallet = await loadWallet(runtime, tx, query, nowUs);
      const currency = wallet.currency ?? "";
      const grants = await startedGrants(tx, wallet.account, currency, nowUs);
      const own = { customer, grantIds: grants.map(({ id }) => id) };
      const movements = await historyIn(tx).wallet.list(own, start[0], order !== undefined, limit + 1);
      const entries = grantEntries(grants, nowUs).filter(({ key }) => direction * compareKeys(key, start[1]) > 0);
      if (order) entries.reverse();

      const merged: { transaction: WalletTransaction; place: Place }[] = [];
      for (let place = start; merged.length <= limit; ) {
        const [entry, movement] = [entries[0], movements[0]];
        if (
          entry &&
          (movement === undefined || (order ? entry.key[0] > movement.timeUs : entry.key[0] <= movement.timeUs))
        ) {
          place = [place[0], entry.key];
          merged.push({ transaction: ofEntry(entry, currency), place });
          entries.shift();
        } else if (movement) {
          place = [movement.id, place[1]];
          merged.push({ transaction: ofMovement(movement, currency), place });
          movements.shift();
        } else break;
      }
      const { data, next } = pageOf(merged, limit, ({ place }) => place);
      return { data: data.map(({ transaction }) => transaction), next };
    },
    { snapshot: true },
  );
}

/** With the plan's credit of earlier cycles, which a loaded account lacks. */
export async function startedGrants(tx: Sql, account: Account, currency: string, nowUs: number): Promise<Grant[]> {
  const all = new Map(
    [...(await loadGrants(tx, [account.customer])), ...account.grants].map((each) => [each.id, each]),
  );
  return [...all.values()].filter((grant) => grant.currency === currency && hasStarted(grant, nowUs));
}

function ofEntry({ key: [timeUs, grantId, kind], amount }: GrantEntry, currency: string): WalletTransaction {
  const time = formatInstant(timeUs);
  return { id: `${kind}:${grantId}`, kind, time, amount: formatDecimal(amount), currency, grantId, factId: null };
}

function ofMovement(row: WalletRow, currency: string): WalletTransaction {
  const amount = -decimal(row.amount);
  return {
    id: String(row.id),
    kind: amount < 0n ? "debit" : "refund",
    time: formatInstant(row.timeUs),
    amount: formatDecimal(amount),
    currency,
    grantId: row.grantId,
    factId: `${row.epoch}-${row.lane}-${row.sequence}`,
  };
}

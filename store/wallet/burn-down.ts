import { Buckets } from "../../domain/series/index.js";
import { DAY_US, formatDecimal, formatInstant, sumOf } from "../../domain/values/index.js";
import { balanceOf, grantEntries } from "../../domain/wallet/index.js";
import { historyIn } from "../history/index.js";
import type { Needs } from "../needs.js";
import { timezoneAt } from "../series/index.js";
import { startedGrants } from "./wallet-transactions.js";
import { loadWallet, standingGrants, type WalletQuery } from "./wallets.js";

export interface BurnDown {
  readonly currency: string | null;
  readonly days: readonly { readonly start: string; readonly used: string; readonly balance: string }[];
}

const DAYS = 30;

/** The wallet's transactions by the customer's days, up to today, each day with the balance that it left. What a tree's drafts draw counts today. */
export function readBurnDown(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  query: WalletQuery,
): Promise<BurnDown> {
  const nowUs = runtime.clock.nowUs();
  return runtime.db.transaction(
    async (tx) => {
      const { account, currency } = await loadWallet(runtime, tx, query, nowUs);
      const grants = await startedGrants(tx, account, currency ?? "", nowUs);
      const buckets = new Buckets(timezoneAt(account, await runtime.catalogs.load(tx), nowUs), "day");
      const span = { fromUs: buckets.at(nowUs - DAYS * DAY_US).toUs, toUs: buckets.at(nowUs).toUs };
      const starts = buckets.edgesIn(span).slice(0, -1);
      const draws = await historyIn(tx).wallet.byDay(
        { customer: account.customer, grantIds: grants.map(({ id }) => id) },
        starts,
      );
      const entries = grantEntries(grants, nowUs);
      let balance = balanceOf(await standingGrants(runtime, tx, account), currency ?? "", nowUs);
      const inDrafts = balanceOf(account.grants, currency ?? "", nowUs) - balance;
      const days = [...starts.entries()].reverse().map(([index, startUs]) => {
        const drawn = draws[index] ?? 0n;
        const used = index === starts.length - 1 ? drawn + inDrafts : drawn;
        const day = { start: formatInstant(startUs), used: formatDecimal(used), balance: formatDecimal(balance) };
        const own = entries.filter(({ key: [us] }) => startUs <= us && us < (starts[index + 1] ?? Infinity));
        balance += used - sumOf(own, ({ amount }) => amount);
        return day;
      });
      return { currency, days: days.reverse() };
    },
    { snapshot: true },
  );
}

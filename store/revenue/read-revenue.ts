import { sql } from "kysely";
import type { z } from "zod";
import { formatMonth, monthAt } from "../../domain/accounting/index.js";
import {
  decimal,
  formatMoney,
  formatOptionalInstant,
  type Interval,
  MeterlineError,
  sumOf,
} from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";
import { deferralText, partText } from "./figure-texts.js";
import { type MonthState, monthStates, reckonMonths } from "./reckon-months.js";
import { MAX_MONTHS, type monthsSchema, type Revenue } from "./revenue-schemas.js";

const DEFAULT_MONTHS = 12;
const NO_DEFERRAL = { added: "0", released: "0", deferred: "0" };

export async function readRevenue(
  runtime: Needs<"catalogs" | "clock" | "db">,
  { first, last = monthAt(runtime.clock.nowUs()), refresh = false }: z.output<typeof monthsSchema>,
): Promise<Revenue> {
  const months = monthsBetween(first, last);
  await reckonMonths(runtime, months, refresh);
  return runtime.db.transaction(
    async (tx) => {
      const states = await monthStates(tx, months);
      const figures: Revenue["months"] = [];
      for (const { monthUs, closed, reckonedUs, after } of states) {
        figures.push({
          month: formatMonth(monthAt(monthUs)),
          closed: closed && after === null,
          asOf: formatOptionalInstant(reckonedUs),
          currencies: reckonedUs === null ? [] : await currenciesOf(tx, monthUs),
        });
      }
      return { months: figures, progress: await progressOf(tx, states) };
    },
    { snapshot: true },
  );
}

function monthsBetween(first: Interval | undefined, last: Interval): Interval[] {
  const months = [last];
  for (let { fromUs } = last; first ? fromUs > first.fromUs : months.length < DEFAULT_MONTHS && fromUs > 0; ) {
    months.unshift(monthAt(fromUs - 1));
    fromUs = (months[0] as Interval).fromUs;
  }
  if (months.length <= MAX_MONTHS && last.fromUs >= (first?.fromUs ?? 0)) return months;
  throw new MeterlineError("invalidRequest", `first and last must be in order, and span at most ${MAX_MONTHS} months`);
}

async function currenciesOf(tx: Sql, monthUs: number): Promise<Revenue["months"][number]["currencies"]> {
  const parts = await builder(tx)
    .selectFrom("revenue_totals")
    .selectAll()
    .where("month", "=", instant(monthUs))
    .where(sql<boolean>`amount <> 0`)
    .orderBy(sql`amount desc, plan, kind, charge`)
    .execute();
  const deferrals = await builder(tx)
    .selectFrom("deferred_totals")
    .selectAll()
    .where("month", "=", instant(monthUs))
    .where(sql<boolean>`(added, released, deferred) <> (0, 0, 0)`)
    .execute();
  return [...new Set([...parts, ...deferrals].map(({ currency }) => currency))].sort().map((currency) => {
    const own = parts.filter((part) => part.currency === currency);
    return {
      currency,
      revenue: formatMoney(
        sumOf(own, ({ amount }) => decimal(amount)),
        currency,
      ),
      parts: own.map((part) => partText(part, currency)),
      deferred: deferralText(deferrals.find((row) => row.currency === currency) ?? NO_DEFERRAL, currency),
    };
  });
}

async function progressOf(tx: Sql, states: readonly MonthState[]): Promise<Revenue["progress"]> {
  const due = states.filter(({ after }) => after !== null);
  if (due.length === 0) return null;
  const all = builder(tx).selectFrom("accounts").select(sql<number>`count(*)`.as("customers"));
  return { done: Math.min(...due.map(({ customers }) => customers)), ...(await all.executeTakeFirstOrThrow()) };
}

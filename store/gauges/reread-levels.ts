import type { Account } from "../../domain/accounts/index.js";
import { gaugesIn, type Level, levelsOf } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { type HeldLevel, Timelines } from "../../domain/gauges/index.js";
import { END_OF_TIME_US } from "../../domain/replay/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { historyIn } from "../history/index.js";
import { relink, saveLevels } from "./level-rows.js";
import { breakSeals } from "./seals.js";
import { remind } from "./stored-levels.js";

const ROWS_PER_WRITE = 10_000;

/**
 * Under the account's lock: gives the customer the levels of its stored events. Others are deleted only before `toUs`,
 * since the event sink may not have the latest.
 */
export async function rereadLevels(tx: Sql, catalogs: CatalogHistory, account: Account, toUs: number): Promise<void> {
  const { customer, erasedBeforeUs } = account;
  const gauges = gaugesIn(catalogs.versions);
  const timelines = new Timelines();
  const read: Level[] = [];
  await historyIn(tx).events.eachBillable(
    { customer, fromUs: erasedBeforeUs, toUs: END_OF_TIME_US },
    null,
    false,
    ({ event }) => read.push(...levelsOf(gauges, event)),
    "exhaustive",
  );
  for (const level of read) timelines.of(level).add(level);
  const standing = read.flatMap((level) => {
    const held = timelines.of(level).at(level.event.timeUs) as HeldLevel;
    return held.event === level.event ? held : [];
  });

  const live = builder(tx).deleteFrom("gauge_levels").where("book", "=", 0).where("customer", "=", customer);
  await live.where("set_at", "<", instant(toUs)).execute();
  while (standing.length > 0) await saveLevels(tx, 0, standing.splice(0, ROWS_PER_WRITE));
  const always = new Map([[customer, 0]]);
  await relink(tx, always);
  await breakSeals(tx, always);
  await remind(tx, always);
}

import { sql } from "kysely";
import { correctionLineId } from "../../domain/invoicing/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { isPayer, membersOf } from "../contracts/index.js";
import { type Adjustment, historyIn, type Selection, type SourcedPlace } from "../history/index.js";

export interface FactFilter {
  readonly customer?: string;
  readonly invoice?: string;
  readonly line?: string;
  readonly rawEventId?: string;
  readonly revision?: number;
}

const MAX_RECORDS = 1000;

/** Undefined where nothing can match. */
export async function select(tx: Sql, filter: FactFilter): Promise<Selection | undefined> {
  let { customer = null, invoice = null, line = null } = filter;
  let period: string | null = null;
  if (invoice !== null) {
    const periods = builder(tx).selectFrom("periods").where("book", "=", sql.lit(0));
    const row = await periods.select(["customer", "payer"]).where("id", "=", invoice).executeTakeFirst();
    if (row === undefined || (customer !== null && customer !== row.customer && customer !== row.payer))
      return undefined;
    customer = row.customer;
  }
  if (line !== null) {
    const own = await historyIn(tx).facts.ownerOf(line);
    const isTree = customer !== null && own === undefined && (await isPayer(tx, customer));
    const adjustment = own === undefined ? await findAdjustment(tx, line, isTree ? null : customer) : undefined;
    const owner = own ?? adjustment?.customer;
    if (owner === undefined) return undefined;
    if (owner !== (customer ?? owner)) {
      // A member's line is asked for by its payer, or its payer's invoice.
      if (!(await membersOf(tx, [customer as string])).includes(owner)) return undefined;
      invoice = null;
    }
    if (adjustment && adjustment.invoice !== (invoice ?? adjustment.invoice)) return undefined;
    customer = owner;
    if (adjustment) ({ invoice, period, line } = adjustment);
  }
  const events = filter.rawEventId === undefined ? null : await findRecords(tx, filter.rawEventId, customer);
  const customers = events
    ? [...new Set(events.map((event) => event.customer))]
    : customer === null
      ? null
      : [customer];
  return { customers, invoice, period, line, revision: filter.revision ?? null, events };
}

/** A correction bills the facts of one earlier period, and the ids of its lines are derived from the two. */
async function findAdjustment(tx: Sql, line: string, customer: string | null): Promise<Adjustment | undefined> {
  const rows = await historyIn(tx).facts.adjustments(customer);
  const adjusted = rows.find(({ invoice, period }) => correctionLineId("adjustment", invoice, period) === line);
  if (adjusted) return { ...adjusted, line: null };
  return rows.find((row) => row.line !== null && correctionLineId("credit", row.invoice, row.period) === line);
}

async function findRecords(tx: Sql, id: string, customer: string | null): Promise<SourcedPlace[]> {
  const rows = await historyIn(tx).events.withId(id, customer, MAX_RECORDS + 1);
  if (rows.length <= MAX_RECORDS) return rows;
  throw new MeterlineError("tooManyMatches", `More than ${MAX_RECORDS} events have this id: name the customer`);
}

import { groupKeyOf, usageKey } from "../../domain/accounts/line.js";
import type { Period } from "../../domain/accounts/period.js";
import { termsOf } from "../../domain/accounts/terms.js";
import type { CatalogHistory } from "../../domain/catalog/catalog-history.js";
import type { Charge } from "../../domain/catalog/charge.js";
import type { Where } from "../../domain/metering/filter.js";
import { AGGREGATIONS, type MeterSpec } from "../../domain/metering/meter-schema.js";
import { boundary, indexAt } from "../../domain/periods/calendar.js";
import { type Decimal, decimal } from "../../domain/values/decimal.js";
import { derivedId } from "../../domain/values/derived-id.js";
import { formatInstant } from "../../domain/values/instant.js";
import type { Sql } from "../../infra/db/database.js";
import { beforeHorizon, type Horizon } from "./horizon.js";
import { AGGREGATES, adjustedSql, filterSql, numberSql, propertySql, rollupSql } from "./meter-sql.js";
import { Parameters } from "./parameters.js";
import { extentOf, periodSpans } from "./period-spans.js";
import { inScope, type Scope } from "./scope.js";

export interface Recomputed {
  readonly charge: string;
  readonly quantity: Decimal;
  readonly events: number;
}

/** What decides a charge's SQL. Prices and their dates are data, so customers' own terms add no statement. */
interface Shape {
  readonly meter: MeterSpec;
  readonly groupBy: readonly string[];
  /** Where prices have dates: the `where` of each price rule. */
  readonly rules: readonly Where[] | undefined;
  /** Tells apart the charges of one plan that differ only in their dates. */
  readonly datedCharge: string | undefined;
}

interface Member {
  readonly period: Period;
  readonly charges: Charge[];
}

type Row = { place: number; price: number; quantity: string; events: number } & Record<`g${number}`, string | null>;

/** By period id, then line id: what the rated raw events before the horizon come to. One statement for each shape. */
export async function recompute(
  tx: Sql,
  catalogs: CatalogHistory,
  periods: readonly Period[],
  horizon: Horizon,
  scope: Scope,
): Promise<Map<string, Map<string, Recomputed>>> {
  const lines = new Map(periods.map(({ id }) => [id, new Map<string, Recomputed>()]));
  for (const { shape, members } of byShape(catalogs, periods)) {
    if (scope.eventCode !== undefined && scope.eventCode !== shape.meter.event) continue;
    const params = new Parameters();
    for (const row of await tx.query<Row>(statement(params, shape, members, horizon, scope), params.values)) {
      const { period, charges } = members[row.place - 1] as Member;
      const group = Object.fromEntries(shape.groupBy.map((name, index) => [name, row[`g${index}`] ?? null]));
      const groupKey = groupKeyOf(group);
      for (const charge of charges) {
        const dated = charge.pricesFor(group, groupKey)[row.price - 1];
        if (dated === undefined) continue;
        const key = usageKey(charge.name, groupKey, dated.fromUs);
        const id = period.lines.get(key)?.id ?? derivedId("line", period.id, key);
        lines.get(period.id)?.set(id, { charge: charge.name, quantity: decimal(row.quantity), events: row.events });
      }
    }
  }
  return lines;
}

function byShape(catalogs: CatalogHistory, periods: readonly Period[]): Iterable<{ shape: Shape; members: Member[] }> {
  const shapes = new Map<string, { shape: Shape; members: Member[] }>();
  const known = new Map<Charge, Member[]>();
  function membersLike(charge: Charge, meter: MeterSpec): Member[] {
    const dated = charge.spec.prices?.some(({ from }) => from !== undefined);
    const rules = dated ? charge.rules.map(({ where }) => where) : undefined;
    const shape = { meter, groupBy: charge.groupBy, rules, datedCharge: dated ? charge.name : undefined };
    const key = JSON.stringify(shape, (_, value) => (typeof value === "bigint" ? `${value}n` : value));
    const entry = shapes.get(key) ?? { shape, members: [] };
    shapes.set(key, entry);
    known.set(charge, entry.members);
    return entry.members;
  }
  for (const period of periods) {
    if (period.retired) continue;
    for (const charge of termsOf(catalogs, period).plan.charges.values()) {
      if (!charge.enabled || charge.meter === undefined) continue;
      const members = known.get(charge) ?? membersLike(charge, charge.meter.spec);
      const last = members.at(-1);
      if (last?.period === period) last.charges.push(charge);
      else members.push({ period, charges: [charge] });
    }
  }
  return shapes.values();
}

/** Each `offset 0` keeps the planner from working an expression out again wherever its column is used. */
function statement(params: Parameters, shape: Shape, members: Member[], horizon: Horizon, scope: Scope): string {
  const { meter, groupBy, rules } = shape;
  const periods = members.map(({ period }) => period);
  const property = (name: string): string => propertySql(params, name);
  const number = (name: string): string => `number_of(${property(name)})`;
  const fallback = meter.default === undefined ? "null" : numberSql(params, meter.default);
  const groups = groupBy.map((_, index) => `g${index}`);
  const line = ["place", "price", "windows", ...groups];
  const readings = [
    `coalesce(${meter.value === undefined ? "e.quantity" : number(meter.value)}, ${fallback}) as raw`,
    `coalesce(${meter.weight === undefined ? "null" : number(meter.weight)}, 1) as weight`,
    `${meter.unique === undefined ? "null::text" : `text_of(${property(meter.unique)})`} as distinct_text`,
    ...groupBy.map((name, index) => `text_of(${property(name)}) as g${index}`),
  ];
  const groupValue = (name: string): string => `to_jsonb(${groups[groupBy.indexOf(name)] ?? "null::text"})`;
  const datesByRule = rules?.map((where, index) => `when ${filterSql(params, where, groupValue)} then dates${index}`);
  const price = datesByRule ? `width_bucket(event_time, case ${datesByRule.join(" ")} end)` : "1";
  const window = {
    none: "0",
    hour: "div(extract(epoch from event_time - start_at), 3600)",
    day: "width_bucket(event_time, days)",
  }[meter.window ?? "none"];
  let quantity = rollupSql(params, meter);
  if (meter.multiplier !== undefined) {
    quantity = `divide_half_even((${quantity}) * ${numberSql(params, meter.multiplier)}, 1)`;
  }
  const events = inScope(params, "u", { ...extentOf(periods), customer: scope.customer, eventCode: meter.event });
  const parses = [meter.value, meter.weight, meter.unique, meter.where, groupBy[0]].some((read) => read !== undefined);

  return `select ${line}, sum(events)::bigint as events, coalesce(${quantity}, 0) as quantity
    from (
      select ${line}, count(*) as events, ${AGGREGATES[meter.aggregation]} as quantity
      from (
        select *, ${adjustedSql(params, meter, "raw")} as value, ${price} as price, ${window} as window_index
        from (
          select place, event_time, arrived_at, partition, "offset", ${readings}
          from (
            select s.places[width_bucket(u.event_time, s.starts)] as place, u.event_time, u.arrived_at, u.partition,
                   u."offset", u.quantity, u.source ${parses ? ", u.properties" : ""}
            from judged_events u join (${periodSpans(params, periods)}) s on s.customer = u.customer
            where u.status = 'rated' and ${events} and u.event_time < s.ends[width_bucket(u.event_time, s.starts)]
              and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
            offset 0
          ) e
          where ${filterSql(params, meter.where ?? {}, property)}
          offset 0
        ) readings
        join (${periodTerms(params, shape, members)}) terms using (place)
        ${AGGREGATIONS[meter.aggregation].needsNumber ? "where raw is not null" : ""}
      ) samples
      group by ${line}, window_index
    ) by_window
    group by ${line}`;
}

/** A `select` with a row for each period: its windows, and the dates of each rule's prices. */
function periodTerms(params: Parameters, { meter, rules = [] }: Shape, members: readonly Member[]): string {
  const terms = members.map(({ period: { startUs, endUs, timezone }, charges }, index) => {
    const calendar = meter.window && { anchorUs: startUs, timezone, cadence: meter.window };
    const windows = calendar ? indexAt(calendar, endUs - 1) + 1 : 1;
    const days =
      calendar?.cadence === "day"
        ? Array.from({ length: windows }, (_, day) => formatInstant(boundary(calendar, day)))
        : undefined;
    const dates = rules.map((_, rule) => [
      `dates${rule}`,
      charges[0]?.rules[rule]?.prices.map(({ fromUs }) => (fromUs === null ? "-infinity" : formatInstant(fromUs))),
    ]);
    return { place: index + 1, start_at: formatInstant(startUs), windows, days, ...Object.fromEntries(dates) };
  });
  const lists = ["days", ...rules.map((_, rule) => `dates${rule}`)].map((name) => `${name} timestamptz[]`);
  return `select * from jsonb_to_recordset(${params.add(JSON.stringify(terms), "text")}::jsonb)
            as given(place bigint, start_at timestamptz, windows int, ${lists})`;
}

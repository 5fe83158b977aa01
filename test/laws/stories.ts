import fc from "fast-check";
import {
  ADDITIVE,
  AGGREGATIONS,
  charge,
  events,
  MODELS,
  maybe,
  meter,
  money,
  plain,
  price,
  seldom,
} from "../model/arbitraries.js";
import { instant as instantOf, isoText } from "../model/calendar.js";
import type { CatalogDocument, ChargeDocument, GrantDocument, MeterDocument } from "../model/inputs.js";
import { groupOverride, markup, priceLists, rowEdits, someRegions, withPriceLists } from "./price-lists.js";

/** What happens to the customer `acme`. The bill may depend on all of it. */
export interface Story {
  readonly catalog: CatalogDocument;
  /** In order of time. The changes are in the order in which they are asked for. */
  readonly versions: readonly { at: string; document: CatalogDocument }[];
  readonly changes: readonly Change[];
  readonly grants: readonly GrantDocument[];
  readonly events: readonly { id: string; time: string }[];
}

/** With no `fields` it cancels. Otherwise it is a PATCH, or a new subscription where none is in force or it is `anew`. */
export interface Change {
  readonly at: string;
  /** By default `at`. */
  readonly askedAt?: string;
  readonly fields?: Record<string, unknown>;
  readonly anew?: boolean;
  /** It is to the one add-on, which it starts if that has not been started and there is a main subscription. */
  readonly addOn?: boolean;
}

const one = fc.constantFrom;

/** Among the events: at one, at midnight, inside a window, and on either side of Budapest's change of clocks. */
export const INSTANTS = [
  "03-29T11:30",
  "03-29T17:20",
  "03-30T00:00",
  "03-30T01:30",
  "03-30T22:00",
  "03-31T09:07",
  "04-01T00:00",
].map((time) => `2025-${time}:00Z`);
export const instant = one(...INSTANTS);
export const anyInstant = fc.oneof(
  instant,
  fc
    .integer({ min: 0, max: 3 * 86_400 })
    .map((second) => isoText(instantOf("2025-03-29T00:00:00Z") + BigInt(second) * 1_000_000n)),
);
const someCharges = maybe(one(["a"], ["b"], ["a", "b"]));

export const isAdditive = ({ aggregation, rollup = "sum" }: MeterDocument) =>
  ADDITIVE.includes(aggregation) && rollup === "sum";

const eventMeter = one("sum", "sum", "sum", ...AGGREGATIONS).chain((name) => fc.oneof(meter(name), meter(name, true)));

/** A resource may move between groups. With none, each group has a level. */
const gauge = fc
  .tuple(
    fc.oneof(meter("timeWeighted"), meter("timeWeighted", true)),
    fc.record({
      resource: one("user", "user", "region", undefined),
      unit: maybe(one("cycle", "day", "hour", "second")),
    }),
  )
  .map(([{ window, rollup, percentile, ...rest }, own]): MeterDocument => ({ ...rest, ...own }));

const anyMeter = fc.oneof({ weight: 3, arbitrary: eventMeter }, { weight: 1, arbitrary: gauge });

const takesDates = (meter: MeterDocument) => isAdditive(meter) || meter.aggregation === "timeWeighted";

/** Overrides regroup the charge `a`, which a gauge allows only where it names a resource. */
const regroupable = (meter: MeterDocument): MeterDocument =>
  meter.aggregation === "timeWeighted" ? { ...meter, resource: meter.resource ?? "user" } : meter;

/** A charge for whichever meter it is given, less the terms that the catalog would refuse with that meter. */
const anyCharge = fc.record({
  drawn: one("unit", ...MODELS).chain((model) => charge(model, true)),
  unit: price("unit"),
  dated: seldom(fc.record({ from: instant, price: price("unit") })),
  priceless: fc.nat(15),
});

function chargeFor(meter: MeterDocument, { drawn, unit, dated, priceless }): ChargeDocument {
  if (priceless === 15) return { ...drawn, price: undefined, prices: undefined };
  if (dated && takesDates(meter))
    return { ...drawn, price: drawn.price && unit, prices: [...(drawn.prices ?? []), dated] };
  const suits = drawn.price?.model !== "percentage" || (meter.aggregation === "sum" && isAdditive(meter));
  return suits ? drawn : { ...drawn, price: unit };
}

const planTerms = fc.record({
  fee: maybe(money),
  feeTiming: maybe(one("advance"), 2),
  billingMode: seldom(one("prepaid")),
  minimum: seldom(one("0.5", 50, 2000)),
  credit: seldom(fc.record({ amount: one("0.335", 5, 60, 1000), charges: someCharges })),
});

/** `p` and `q` share their cycles, and `r` has another length or currency. `twin` is `p` under another name. `x` is an add-on. */
export const catalogs: fc.Arbitrary<CatalogDocument> = fc
  .record({
    currency: one("USD", "USD", "JPY", "KWD"),
    period: one("month", "month", "week", "week", "day", "day", "hour", "quarter", "year"),
    meters: fc.record({ a: anyMeter, b: anyMeter }),
    p: fc.record({ terms: planTerms, a: anyCharge, b: anyCharge }),
    q: fc.record({
      terms: planTerms,
      a: anyCharge,
      b: maybe(anyCharge),
      regroups: seldom(one(true)),
      swaps: fc.nat(9),
    }),
    r: one({ period: "day" }, { period: "month" }, { currency: "EUR" }),
    defaultPlan: maybe(one("q")),
    lists: priceLists,
    x: fc.record({ terms: planTerms, extra: anyCharge, flat: maybe(money) }),
  })
  .map(({ currency, period, meters: drawn, p, q, r, defaultPlan, lists, x }) => {
    const meters = { a: regroupable(drawn.a), b: q.swaps === 9 ? regroupable(drawn.b) : drawn.b };
    const [a, b] = [chargeFor(meters.a, p.a), chargeFor(meters.b, p.b)];
    // A charge runs on only under one meter and grouping, so most changes keep them.
    const other = q.swaps === 9 ? { ...chargeFor(meters.b, q.a), meter: "b" } : chargeFor(meters.a, q.a);
    const keeps = !q.regroups && (a.groupBy || !other.prices);
    const charges = { a: keeps ? { ...other, groupBy: a.groupBy } : other, b: q.b ? chargeFor(meters.b, q.b) : b };
    const first = { period, ...p.terms, charges: { a, b } };
    const plans = { p: first, twin: first, q: { period, ...q.terms, charges }, r: { ...first, ...r } };
    const listed = withPriceLists({ currency, meters, plans, defaultPlan }, lists);
    const extra = { ...chargeFor(meters.b, x.extra), meter: "b" };
    const flat = x.flat && { price: { model: "flat", amount: x.flat } };
    const credit = x.terms.credit && { ...x.terms.credit, charges: x.terms.credit.charges && ["extra"] };
    return plain({
      ...listed,
      plans: { ...listed.plans, x: { period, ...x.terms, credit, charges: { extra, flat } } },
    });
  });

/** An add-on is refused beside a plan that has another period or currency, or is never invoiced. */
function fitForAddOns(catalog: CatalogDocument): CatalogDocument {
  const plans = Object.entries({ ...catalog.plans, r: catalog.plans.p });
  return {
    ...catalog,
    plans: Object.fromEntries(plans.map(([name, plan]) => [name, { ...plan, invoice: undefined }])),
  };
}

export const edits = fc.record({
  fee: seldom(money),
  repriced: seldom(price("unit")),
  added: maybe(fc.record({ meter: anyMeter.filter(({ aggregation }) => aggregation !== "latest"), charge: anyCharge })),
  dated: maybe(fc.record({ from: instant, price: price("unit"), inEurope: fc.boolean() })),
  withdrawn: seldom(one(true)),
  filled: maybe(price("unit")),
  rows: rowEdits,
});

/** Some of it waits for the next cycle, and the rest is added to the running one. */
export function edited(
  before: CatalogDocument,
  { fee, repriced, added, dated, withdrawn, filled, rows },
): CatalogDocument {
  const next = plain(before);
  for (const table of Object.values(next.priceTables)) Object.assign(table.rows, plain(rows));
  if (added) next.meters.c ??= added.meter;
  for (const plan of Object.values(next.plans)) {
    const { a, b } = plan.charges;
    plan.fee = fee ?? plan.fee;
    if (plan === next.plans.x) continue;
    if (repriced) b.price = repriced;
    if (withdrawn) b.enabled = false;
    if (added) plan.charges.c ??= chargeFor(next.meters.c, added.charge);
    if (a.prices) a.price ??= filled;
    if (dated && takesDates(next.meters[a.meter ?? "a"]) && (a.price?.model ?? "unit") === "unit") {
      const where = dated.inEurope && a.groupBy ? { region: "eu" } : undefined;
      a.prices = [...(a.prices ?? []), { where, from: dated.from, price: dated.price }];
    }
  }
  return plain(next);
}

export const overrides = fc.record({
  fee: maybe(money),
  minimum: seldom(money),
  charges: maybe(
    fc.record({
      a: fc.oneof(
        groupOverride,
        fc.record({ price: price("unit"), allowance: seldom(one(3, 20)), maximum: seldom(one(30)) }),
      ),
    }),
  ),
});
export const discounts = fc.array(
  fc
    .tuple(
      fc.record({ percent: one(15, "33.3", 100), until: seldom(one("2025-03-30T00:00:00Z")) }),
      fc.oneof(fc.record({ charges: someCharges }), fc.record({ where: someRegions })),
    )
    .map(([terms, reach]) => ({ ...terms, ...reach })),
  { minLength: 1, maxLength: 2 },
);
export const timezone = one("Europe/Budapest", "Asia/Kolkata", "America/Los_Angeles", "UTC");

/** After every change, since a trial cannot end before the change that names it. */
const LATE_TRIAL_END = "2025-04-01T00:20:00Z";

export const amendment: fc.Arbitrary<Record<string, unknown>> = fc
  .oneof(
    { weight: 5, arbitrary: fc.record({ plan: one("q", "q", "q", "p", "twin", "r"), overrides: one(null) }) },
    { weight: 2, arbitrary: fc.record({ overrides: fc.option(overrides) }) },
    { weight: 2, arbitrary: fc.record({ discounts: fc.option(discounts) }) },
    { weight: 1, arbitrary: fc.record({ markupPercent: fc.option(markup) }) },
    { weight: 1, arbitrary: fc.record({ spendLimit: one("5", "500", null) }) },
    { weight: 1, arbitrary: fc.record({ timezone }) },
    { weight: 1, arbitrary: fc.record({ trialEnd: one(null, LATE_TRIAL_END) }) },
  )
  .map(plain);

const opening = fc.record({
  at: one(INSTANTS[0], "2025-03-27T06:00:00Z", "2025-03-29T00:00:00Z", "2025-03-01T00:00:00Z", "2024-12-31T00:00:00Z"),
  fields: fc.record({
    plan: one("p"),
    timezone: maybe(timezone),
    overrides: seldom(overrides),
    discounts: maybe(discounts),
    markupPercent: seldom(markup),
    spendLimit: maybe(one("50", "5000")),
    trialEnd: seldom(one(...INSTANTS.slice(1))),
  }),
});

const change = fc.record({
  at: instant,
  fields: fc.option(amendment, { nil: undefined, freq: 7 }),
  anew: seldom(one(true)),
  askedAt: seldom(instant),
});

const addOnChange = fc.record({
  at: instant,
  fields: fc.option(
    fc.record({
      quantity: one(1, 3, "2.5"),
      trialEnd: seldom(one(LATE_TRIAL_END)),
      markupPercent: seldom(markup),
      discounts: seldom(one([{ percent: 15 }], [{ percent: "33.3", charges: ["extra"] }])),
    }),
    { nil: undefined, freq: 5 },
  ),
  askedAt: seldom(instant),
  addOn: one(true),
});

const grant = fc.record(
  {
    amount: one("0.335", "7", "25", "120", "1e19"),
    priority: fc.nat(2),
    charges: one(["a"], ["b"], ["a", "b"]),
    where: someRegions,
    revoked: seldom(one(true)),
    start: one(...INSTANTS.slice(0, 3)),
    expires: one(...INSTANTS.slice(3), "2030-01-01T00:00:00Z"),
  },
  { requiredKeys: ["amount"] },
);

const byTime = <Timed extends { at: string }>(list: Timed[]) => list.toSorted((a, b) => a.at.localeCompare(b.at));
const askedTime = ({ at, askedAt = at }: Change) => askedAt;
export const inOrderAsked = (changes: readonly Change[]) =>
  changes.toSorted((a, b) => askedTime(a).localeCompare(askedTime(b)));
const apart = { selector: ({ at }) => at };

/** The order of arrival decides a tie in `latest`. Repeats stay. */
const withoutTies = (list: Story["events"]) =>
  list.filter(({ id, time }) => list.find((other) => other.time === time)?.id === id);

export const stories: fc.Arbitrary<Story> = fc
  .record({
    catalog: catalogs,
    later: fc.oneof(one([]), fc.uniqueArray(fc.record({ at: instant, edits }), { ...apart, maxLength: 2 })),
    first: maybe(opening, 8),
    changes: fc.array(change, { maxLength: 3 }),
    grants: fc.array(grant, { maxLength: 3 }),
    events,
    addOns: fc.oneof(
      { weight: 2, arbitrary: one([]) },
      { weight: 1, arbitrary: fc.array(addOnChange, { minLength: 1, maxLength: 3 }) },
    ),
  })
  .map(({ catalog: drawn, later, first, changes, grants, events, addOns }) => {
    const catalog = addOns.length > 0 ? fitForAddOns(drawn) : drawn;
    let document = catalog;
    const versions = byTime(later).map(({ at, edits }) => {
      document = edited(document, edits);
      return { at, document };
    });
    // Short cycles start late, since each of them is closed.
    const earliest = { hour: "2025-03-29T10:30:00Z", day: "2025-03-27T06:00:00Z", week: "2025-03-01T00:00:00Z" };
    const start = first && [first.at, earliest[catalog.plans.p.period] ?? ""].sort().at(-1);
    return plain({
      catalog,
      versions,
      changes: [...(first ? [{ ...first, at: start }] : []), ...inOrderAsked([...changes, ...addOns])],
      grants: grants.map((terms, index) => ({
        ...terms,
        charges: terms.where ? undefined : terms.charges,
        // With no start, when it is entered decides whether it pays for free time.
        start:
          terms.start ?? (JSON.stringify(catalog).includes('"invoice":false') ? "2000-01-01T00:00:00Z" : undefined),
        id: `g${index}`,
        customer: "acme",
        currency: catalog.currency,
      })),
      events: JSON.stringify(document.meters).includes('"latest"') ? withoutTies(events) : events,
    });
  });

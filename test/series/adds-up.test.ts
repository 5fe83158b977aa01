import fc from "fast-check";
import { expect, it } from "vitest";
import { decimal, roundMoney, sumOf } from "../../domain/values/index.js";
import { replaysSettled } from "../../store/replay/index.js";
import { suiteApi } from "../api/api-fixtures.js";
import { RATING } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

const SEED = Number(process.env.PROPERTY_SEED ?? 23);
const STORIES = 2 * Number(process.env.PROPERTY_SCALE ?? 1);

const tiers = (rate) => [
  { upTo: 40, unitAmount: `${rate}.3333333`, flatAmount: "7" },
  { upTo: 150, unitAmount: "0.21", flatAmount: "1.5" },
  { upTo: null, unitAmount: "0.017" },
];
const catalogAt = (rate) => ({
  currency: "USD",
  meters: {
    units: { event: "call", aggregation: "sum", multiplier: "0.333333333333333333" },
    calls: { event: "call", aggregation: "count", where: { model: { not: "free" } } },
  },
  plans: {
    graduated: {
      fee: "9",
      charges: {
        units: { allowance: 20, price: { model: "graduated", tiers: tiers(rate) } },
        calls: { unlimited: true },
      },
    },
    volume: {
      charges: {
        units: { groupBy: ["model"], price: { model: "volume", tiers: tiers(rate) } },
        calls: { allowance: 2, price: { model: "package", size: 3, amount: `${rate}.99` } },
      },
    },
    percent: {
      charges: {
        units: { price: { model: "percentage", rate: `${rate}.9`, perEvent: "0.3" } },
        calls: { price: { model: "flat", amount: "10" } },
      },
    },
    unlimited: {
      charges: { units: { unlimited: true }, calls: { price: { model: "unit", unitAmount: rate, per: 7 } } },
    },
  },
  invoicing: { finalize: "manual" },
});

const plan = fc.constantFrom(...Object.keys(catalogAt("1").plans));
const time = fc
  .integer({ min: Date.UTC(2026, 1, 2), max: Date.UTC(2026, 3, 29) })
  .map((ms) => new Date(ms).toISOString());
const event = fc.record({
  time,
  quantity: fc.integer({ min: -30_000, max: 150_000 }).map((thousandths) => String(thousandths / 1000)),
  properties: fc.record({
    model: fc.constantFrom("small", "large", "free"),
    region: fc.constantFrom("eu", "us", null),
  }),
});
const events = fc.array(event, { minLength: 8, maxLength: 25 });
const steps = fc
  .tuple(
    fc.record({ send: events }),
    fc.record({ voids: fc.uniqueArray(fc.nat(7), { minLength: 1, maxLength: 4 }) }),
    fc.record({ change: fc.record({ plan, start: time }) }),
    fc.record({ change: fc.record({ plan, start: time }) }),
    fc.record({ reprice: fc.constantFrom("2", "3") }),
    fc.constant({ close: true }),
  )
  .chain((all) => fc.shuffledSubarray<object>([...all], { minLength: all.length }));
const zone = fc.constantFrom("UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe");
const stories = fc.sample(fc.record({ plan, timezone: zone, first: events, steps }), { seed: SEED, numRuns: STORIES });

const total = (rows, field) => sumOf<object>(rows, (row) => decimal(row[field]));

describeOnStack(`a cycle's series, from seed ${SEED}`, () => {
  const api = suiteApi({ catalog: catalogAt("1"), roles: [...RATING, "replay"], now: "2026-06-15T00:00:00Z" });
  async function ok(method, path, body = undefined) {
    const answer = await api.call(method, path, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    return answer.body;
  }
  async function seriesOf(customer, query, limit = 1000) {
    const rows = [];
    for (let cursor = ""; cursor !== undefined; ) {
      const { series, next } = await ok("GET", `/customers/${customer}/usage/series?${query}&limit=${limit}${cursor}`);
      rows.push(...series);
      cursor = next === null ? undefined : `&cursor=${next}`;
    }
    return rows;
  }

  async function check(customer, standing) {
    const invoices = await api.invoices(customer);
    const adjustments = invoices.flatMap(({ lines }) => lines).filter(({ kind }) => kind === "adjustment");
    const cycles = (await ok("GET", `/customers/${customer}/usage?from=2026-01-01&to=2026-05-01`)).data;
    for (const { periodStart, periodEnd } of cycles) {
      const { id, lines, status } = invoices.find((each) => each.periodStart === periodStart);
      const rows = await seriesOf(customer, `from=${periodStart}&to=${periodEnd}&bucket=hour&groupBy=model,region`);
      const usage = lines.filter(({ kind }) => kind === "usage");
      // A final invoice stands, so its facts tell what each line has come to since.
      const facts = [];
      for (const billed of status === "final" ? invoices : []) {
        const { data } = await ok("GET", `/reconciliation/processed-facts?invoice=${billed.id}&limit=1000`);
        facts.push(...data.filter((fact) => fact.periodId === id));
      }
      const signed = (some, field) => sumOf<{ sign: number }>(some, (fact) => BigInt(fact.sign) * decimal(fact[field]));
      const later = facts.filter(({ invoiceId, lineKind }) => invoiceId !== id && lineKind === "usage");
      for (const meter of ["units", "calls"]) {
        const [own, billed] = [rows, usage].map((some) => some.filter((each) => each.meter === meter));
        const adjusted = later.filter(({ meterId }) => meterId === meter);
        expect(total(own, "cost")).toBe(total(billed, "exactAmount") + signed(adjusted, "totalCost"));
        expect(total(own, "quantity")).toBe(total(billed, "quantity") + signed(adjusted, "transformedQuantity"));
      }
      if (status === "draft") continue;
      const byLine = [...new Set(facts.map(({ lineId }) => lineId))].map((line) =>
        facts.filter((f) => f.lineId === line),
      );
      const corrections = adjustments.filter(({ corrects }) => corrects.invoiceId === id);
      const own = lines.filter(({ kind }) => kind !== "adjustment");
      expect(total([...own, ...corrections], "amount")).toBe(
        sumOf(byLine, (some) => roundMoney(signed(some, "totalCost"), "USD")),
      );
    }

    // Each row holds its own events, so the sums above are not made up by a remainder.
    const span = "from=2026-02-01&to=2026-05-01";
    const hours = await seriesOf(customer, `${span}&bucket=hour&groupBy=model,region`);
    const subscriptions = (await ok("GET", `/customers/${customer}/subscriptions`)).data;
    const starts = [...cycles.map(({ periodStart }) => periodStart), ...subscriptions.map(({ start }) => start)];
    for (const { start, end, meter, group, quantity } of hours) {
      const isWithin = (time) => Date.parse(start) <= Date.parse(time) && Date.parse(time) < Date.parse(end);
      const own = standing.filter(
        ({ time, properties: { model, region } }) => isWithin(time) && model === group.model && region === group.region,
      );
      const units = own.reduce((sum, each) => sum + each.quantity / 3, 0);
      expect(Number(quantity)).toBeCloseTo(meter === "units" ? units : own.length, 9);
      expect(own.length > 0 || starts.some(isWithin), `${start} ${meter}`).toBe(true);
    }
    return { span, hours };
  }

  it.each(stories.map((story, index) => [index, story]))("adds up to its lines: story %i", async (index, story) => {
    const customer = `c${index}`;
    let sent = 0;
    let standing = [];
    async function send(some) {
      const whole = some.map((each) => ({ ...each, id: `e${sent++}`, customer, type: "call" }));
      standing.push(...whole);
      await api.send([...whole, whole[0]]);
    }
    const subscribe = (terms) => ok("POST", `/customers/${customer}/subscriptions`, terms);
    await subscribe({ plan: story.plan, timezone: story.timezone, start: "2026-02-01" });
    await send(story.first);
    for (const { send: late, voids, change, reprice, close } of story.steps) {
      if (late) await send(late);
      if (change) await subscribe(change);
      if (reprice) await ok("POST", "/replay", { customer, catalog: catalogAt(reprice) });
      if (close) await ok("POST", `/invoices/${(await api.invoices(customer))[0].id}/finalize`);
      if (voids) {
        const ids = voids.map((n) => `e${n}`);
        await ok("POST", "/events/void", { events: ids.map((id) => ({ customer, type: "call", id })) });
        standing = standing.filter(({ id }) => !ids.includes(id));
      }
      await replaysSettled(api.runtime);
      await api.caughtUp();
      if (close || STORIES > 2) await check(customer, standing);
    }

    const { span, hours } = await check(customer, standing);
    expect(await seriesOf(customer, `${span}&bucket=hour&groupBy=model,region`, 9)).toEqual(hours);
    expect(total(await seriesOf(customer, `${span}&bucket=month`, 1), "cost")).toBe(total(hours, "cost"));
    const inEurope = hours.filter(({ group }) => group.region === "eu");
    expect(total(await seriesOf(customer, `${span}&where[region]=eu`), "cost")).toBe(total(inEurope, "cost"));
  });
});

import { expect, it } from "vitest";
import { readSeries } from "../../store/series/index.js";
import { suiteApi } from "../api/api-fixtures.js";
import { describeOnStack } from "../support/stack.js";

const unit = (unitAmount) => ({ model: "unit", unitAmount });
const tiers = [
  { upTo: 100, unitAmount: "1", flatAmount: "5" },
  { upTo: null, unitAmount: "0.5" },
];
const catalog = {
  currency: "USD",
  meters: {
    units: { event: "call", aggregation: "sum" },
    peak: { event: "load", aggregation: "max" },
    users: { event: "login", aggregation: "countUnique", unique: "user" },
    peaks: { event: "load", aggregation: "max", window: "day" },
    seats: { event: "seats", aggregation: "timeWeighted", unit: "day" },
  },
  plans: {
    tiered: { charges: { units: { allowance: 10, price: { model: "graduated", tiers } } } },
    twice: { charges: { a: { meter: "units", price: unit("1") }, b: { meter: "units", price: unit("2") } } },
    levels: { charges: { peak: { price: unit("2") }, users: { price: unit("3") }, peaks: { price: unit("1") } } },
    seats: { charges: { seats: { groupBy: ["team"], price: unit("1") } } },
  },
  invoicing: { finalize: "manual" },
};

describeOnStack("the usage series", () => {
  const api = suiteApi({ catalog, now: "2026-06-11T00:00:00Z" });
  let count = 0;
  async function open(customer, terms, events) {
    expect((await api.post(`/customers/${customer}/subscriptions`, { start: "2026-06-01", ...terms })).status).toBe(
      201,
    );
    const eventOf = ([type, time, quantity, properties]) => {
      return { id: `e${count++}`, customer, type, time: `2026-${time}:00Z`, quantity, properties };
    };
    await api.send(events.map(eventOf));
  }
  const get = (customer, query) => api.get(`/customers/${customer}/usage/series?${query}`);
  const rows = async (customer, query) =>
    (await get(customer, query)).body.series.map(({ start, group, quantity, cost }) =>
      [start.slice(5, 16), ...Object.values(group), quantity, cost].map(String).join(" "),
    );

  it("gives each event the rise that it causes in order of time, by the customer's clock", async () => {
    await open("acme", { plan: "tiered", timezone: "Asia/Kathmandu" }, [
      ["call", "06-02T18:20", 100, { model: "large", request: { region: "eu" } }],
      ["call", "06-02T18:10", 30, { model: "small" }],
      ["call", "06-01T00:00", 8, { model: "large" }],
    ]);
    expect(await rows("acme", "meter=units")).toEqual(["05-31T18:15 8 5", "06-01T18:15 30 28", "06-02T18:15 100 86"]);
    expect(await rows("acme", "bucket=hour&from=2026-06-02")).toEqual(["06-02T17:15 30 28", "06-02T18:15 100 86"]);
    expect(await rows("acme", "bucket=month&groupBy=model,request.region")).toEqual([
      "05-31T18:15 large eu 100 86",
      "05-31T18:15 large null 8 0",
      "05-31T18:15 small null 30 28",
      // The first tier's flat amount is due with no usage.
      "05-31T18:15 null null 0 5",
    ]);
    expect(await rows("acme", "bucket=month&where[model]=small")).toEqual(["05-31T18:15 30 28"]);
    const span = {
      from: "2026-05-31T18:15:00Z",
      to: "2026-06-30T18:15:00Z",
      timezone: expect.stringMatching(/^Asia\/Kath?mandu$/),
    };
    expect((await get("acme", "")).body).toMatchObject(span);
  });

  it("forecasts through the allowance and the tiers", async () => {
    await open("steady", { plan: "tiered" }, [["call", "06-05T00:00", 50]]);
    const { forecast } = (await get("steady", "meter=units")).body;
    expect(forecast).toMatchObject({ method: "linear", periodEnd: "2026-07-01T00:00:00Z", costSoFar: "45" });
    // A third of June has gone: 150 units, of which 10 are free, 100 cost 105 and 40 cost 20.
    expect(Number(forecast.quantity)).toBeCloseTo(150, 1);
    expect(Number(forecast.cost)).toBeCloseTo(125, 1);
    expect((await get("steady", "where[model]=small")).body.forecast).toBeNull();
  });

  it("counts a unit once where two charges price it", async () => {
    await open("twice", { plan: "twice" }, [["call", "06-05T00:00", 7]]);
    expect(await rows("twice", "")).toEqual(["06-05T00:00 7 21"]);
    expect((await get("twice", "meter=units")).body.forecast).toMatchObject({ quantitySoFar: "7", costSoFar: "21" });
  });

  it("measures other meters within each bucket, and gives their cost only undivided", async () => {
    await open("levels", { plan: "levels" }, [
      ["load", "06-01T01:00", 5, { host: "a" }],
      ["load", "06-01T02:00", 9, { host: "b" }],
      ["load", "06-02T01:00", 4, { host: "a" }],
      ...["06-01T01:00 ann", "06-01T02:00 ann", "06-02T01:00 ann", "06-02T02:00 bo"]
        .map((login) => login.split(" "))
        .map(([time, user]) => ["login", time, 1, { user }]),
    ]);
    expect(await rows("levels", "meter=peak")).toEqual(["06-01T00:00 9 18", "06-02T00:00 4 0"]);
    const byHost = await rows("levels", "meter=peak&bucket=month&groupBy=host");
    expect(byHost).toEqual(["06-01T00:00 a 5 null", "06-01T00:00 b 9 null"]);
    expect(await rows("levels", "meter=users")).toEqual(["06-01T00:00 1 3", "06-02T00:00 2 3"]);
    expect(await rows("levels", "meter=users&bucket=month")).toEqual(["06-01T00:00 2 6"]);
    expect(await rows("levels", "meter=peaks&bucket=month")).toEqual(["06-01T00:00 13 13"]);
    expect((await get("levels", "meter=peak")).body.forecast).toMatchObject({ quantity: "9", cost: "18" });
  });

  it("gives a gauge the time that its levels are held in each bucket", async () => {
    await open("team", { plan: "seats", start: "2026-05-01" }, [
      ["seats", "05-20T00:00", 10, { team: "red" }],
      ["seats", "06-02T12:00", 16, { team: "red" }],
    ]);
    const days = "meter=seats&from=2026-05-31&to=2026-06-04";
    const held = ["05-31T00:00 10 10", "06-01T00:00 10 10", "06-02T00:00 13 13", "06-03T00:00 16 16"];
    expect(await rows("team", days)).toEqual(held);
    expect((await rows("team", `${days}&groupBy=team`))[2]).toBe("06-02T00:00 red 13 null");
    expect((await get("team", `${days}&groupBy=desk`)).body.detail).toMatch(/only by its charge's groupBy/);
  });

  it("writes CSV that a spreadsheet runs nothing of", async () => {
    await open("sheet", { plan: "twice", timezone: "Asia/Kolkata" }, [["call", "06-05T00:00", -2, { "a;=b": "=1+1" }]]);
    const { body, headers } = await get("sheet", `format=csv&groupBy=${encodeURIComponent("a;=b")}`);
    expect(headers.get("content-type")).toMatch(/^text\/csv/);
    expect(body.split("\n")).toEqual([
      'start,localStart,meter,"group.a;=b",quantity,cost,currency',
      "2026-06-04T18:30:00Z,2026-06-05 00:00:00,units,'=1+1,-2,0,USD",
      "",
    ]);
  });

  it("gives a payer the cycles that it pays for, each account measured apart", async () => {
    await api.put("/customers/holding", {});
    await api.put("/customers/east", { parent: "holding" });
    await api.put("/customers/west", { parent: "east" });
    const usage = (peak) => [
      ["load", "06-02T00:00", peak],
      ["login", "06-02T00:00", 1, { user: "same" }],
    ];
    await open("east", { plan: "levels" }, usage(5));
    await open("west", { plan: "levels" }, usage(7));
    expect(await rows("holding", "meter=peak")).toEqual(["06-02T00:00 12 24"]);
    expect(await rows("holding", "meter=users")).toEqual(["06-02T00:00 2 6"]);
    expect(await rows("east", "meter=peak")).toEqual(["06-02T00:00 5 10"]);
    expect((await get("holding", "members=none")).body).toMatchObject({ series: [], forecast: null });
    expect((await get("holding", "")).body.forecast).toMatchObject({
      periodEnd: "2026-07-01T00:00:00Z",
      costSoFar: "42",
      meters: [{ meter: "peak", quantity: "12" }, { meter: "peaks", quantitySoFar: "12" }, { meter: "users" }],
    });

    await open("holding", { plan: "twice" }, [["call", "06-01T00:00", 1]]);
    // It has usage in this cycle, so the payer still pays for that.
    await api.put("/customers/west", { parent: null });
    const { series, forecast } = (await get("holding", "members=each")).body;
    const costs = series.map(({ customer, cost }) => `${customer} ${cost}`);
    expect(costs).toEqual(["holding 3", "east 10", "west 14", "east 5", "west 7", "east 3", "west 3"]);
    expect([forecast.costSoFar, (await api.invoices("holding"))[0].total]).toEqual(["45", "45.00"]);

    const paged = [];
    for (let cursor = ""; cursor !== null; ) {
      const { body } = await get("holding", `members=each&limit=2${cursor}`);
      paged.push(...body.series);
      cursor = body.next && `&cursor=${body.next}`;
    }
    expect(paged).toEqual(series);
    const csv = (await get("holding", "members=each&format=csv")).body;
    expect(csv).toMatch(/^start,localStart,customer,meter,.*\s+.*,holding,units,1,3,USD/);
  });

  it("reads no further event once its caller has left", async () => {
    const calls = Array.from({ length: 5 }, () => ["call", "06-05T00:00", 1]);
    await open("hasty", { plan: "twice" }, calls);
    let asked = 0;
    const reading = readSeries(api.runtime, "hasty", { bucket: "day", limit: 10 }, { hasLeft: () => ++asked > 2 });
    await expect(reading).rejects.toThrow("The caller has left");
    expect(asked).toBe(3);
  });

  it("refuses what is too large or wrong, and names the limit", async () => {
    const calls = Array.from({ length: 1001 }, (_, n) => ["call", "06-05T00:00", 1, { n }]);
    await open("wide", { plan: "twice" }, calls);
    const refusals = {
      "groupBy=n": /at most 1,000 groups/,
      "bucket=hour&from=2020-01-01": /at most 10,000 buckets/,
      "groupBy=a,b,c,d,e,f": /at most 5 properties/,
      "meter=nothing": /no meter "nothing"/,
      "from=2026-06-02&to=2026-06-01": /from must be before to/,
      "bucket=week": /bucket/,
      "cursor=x": /cursor/,
    };
    for (const [query, detail] of Object.entries(refusals)) {
      expect((await get("wide", query)).body, query).toMatchObject({
        status: 400,
        detail: expect.stringMatching(detail),
      });
    }
    expect((await get("nobody", "")).status).toBe(404);
  });
});

import { beforeAll, expect, it, vi } from "vitest";
import { SpendWatch } from "../../services/invoicer/spend-watch.js";
import { openHosts } from "../../store/contracts/index.js";
import { suiteApi } from "../api/api-fixtures.js";
import { describeOnStack } from "../support/stack.js";

const unit = (unitAmount) => ({ model: "unit", unitAmount });
const catalog = {
  currency: "USD",
  meters: { units: { event: "call", aggregation: "sum" }, jobs: { event: "job", aggregation: "count" } },
  plans: {
    pro: { charges: { units: { groupBy: ["model"], price: unit("2"), cost: { price: unit("0.7654321") } } } },
    batch: { charges: { jobs: { groupBy: ["queue"], price: unit("1") } } },
    "secret-plan": { fee: "99" },
  },
  invoicing: { finalize: "manual" },
  webhooks: [{ url: "http://127.0.0.1/secret-hook", secretEnv: "METERLINE_WEBHOOK_UNSET" }],
};

const OPEN = ["GET /health", "POST /webhooks/stripe"];
const ALLOWED = [
  "GET /customers/{id}",
  ...["usage", "usage/series", "summary", "commitments", "spend-alert"].map((part) => `GET /customers/{id}/${part}`),
  ...["", "/transactions", "/burn-down"].map((part) => `GET /customers/{id}/wallet${part}`),
  ...["", "/{id}", "/{id}/pdf", "/{id}/ubl"].map((part) => `GET /invoices${part}`),
  "PUT /customers/{id}/spend-alert",
  "DELETE /customers/{id}/spend-alert",
];

describeOnStack("a portal link's token", () => {
  const api = suiteApi({ catalog, now: "2026-02-10T00:00:00Z" });
  const invoices: Record<string, string> = {};
  const linkFor = async (customer, body = {}) => (await api.post(`/customers/${customer}/portal-links`, body)).body;
  const statusOf = async (path, { token }) => (await api.get(path, { key: token })).status;

  beforeAll(async () => {
    const tree = {
      acme: null,
      "secret-rival": null,
      "acme-eu": "acme",
      "acme-de": "acme-eu",
      "secret-sibling": "acme",
    };
    for (const [customer, parent] of Object.entries(tree)) {
      const billing = { stripeCustomerId: "cus_secret" };
      await api.put(`/customers/${customer}`, { parent, metadata: { note: "secret-note" }, billing });
      await api.post(`/customers/${customer}/subscriptions`, { plan: "pro", start: "2026-01-01" });
    }
    const properties = { model: "small", region: "eu", provider: "secret-provider" };
    await api.send(
      Object.keys(tree).flatMap((customer) =>
        ["01", "02"].map((id) => ({
          id,
          customer,
          type: "call",
          time: `2026-${id}-05T00:00:00Z`,
          quantity: 5,
          properties,
        })),
      ),
    );
    for (const customer of ["acme", "secret-rival"]) invoices[customer] = (await api.invoices(customer))[0].id;
    await api.post(`/invoices/${invoices.acme}/finalize`);
    const charge = { id: "setup", amount: "5", description: "Setup", invoice: "now" };
    invoices.member = (await api.post("/customers/acme-eu/charges", charge)).body.invoiceId;
  });

  /** Calls every route of the OpenAPI document with these ids. */
  async function callAll({ token }, customer, invoice) {
    const answers = new Map();
    for (const [template, operations] of Object.entries((await api.get("/openapi.json")).body.paths)) {
      const path = template.replace(/\{\w+\}/g, template.startsWith("/invoices") ? invoice : customer);
      for (const method of Object.keys(operations as object).map((verb) => verb.toUpperCase())) {
        if (OPEN.includes(`${method} ${template}`)) continue;
        const query = path === "/invoices" ? `?customer=${customer}` : "";
        const body = method === "PUT" ? { amount: "1000" } : undefined;
        answers.set(`${method} ${template}`, await api.call(method, path + query, body, { key: token }));
      }
    }
    return answers;
  }
  const notRefused = (answers, refusal = 403) =>
    [...answers].flatMap(([route, { status }]) => (status === refusal ? [] : route)).sort();

  it("reaches its customer on the portal's routes, and no other route", async () => {
    const answers = await callAll(await linkFor("acme"), "acme", invoices.acme);
    expect(notRefused(answers)).toEqual(ALLOWED.toSorted());
    // An e-invoice needs the seller's details, which this catalog lacks.
    const failed = ALLOWED.filter((route) => answers.get(route).status !== 200);
    expect(failed).toEqual(["GET /invoices/{id}/ubl"]);
    const text = JSON.stringify([...answers.values()].map(({ body }) => body));
    expect(text.match(/secret-(?!sibling)\w+|cus_secret|7654321|"held"|"margin"/g)).toBeNull();
    expect(await statusOf("/openapi.json", await linkFor("acme"))).toBe(403);
  });

  it("reaches no other customer, whether or not it exists", async () => {
    const link = await linkFor("acme");
    expect(notRefused(await callAll(link, "secret-rival", invoices["secret-rival"]))).toEqual([]);
    expect(notRefused(await callAll(link, "nobody", "00000000-0000-4000-8000-000000000000"))).toEqual([]);
    const { data } = (await api.get("/invoices", { key: link.token })).body;
    expect(data.map(({ id }) => id)).toEqual((await api.invoices("acme")).map(({ id }) => id));
    const { token } = await linkFor("secret-rival");
    expect((await api.get("/invoices?status=final&order=newest", { key: token })).body.data).toEqual([]);
    expect(await statusOf("/invoices?number=1", { token })).toBe(403);
  });

  it("reaches down a tree, and neither up nor across", async () => {
    const link = await linkFor("acme-eu");
    expect(notRefused(await callAll(link, "acme", invoices.acme))).toEqual([]);
    expect(notRefused(await callAll(link, "secret-sibling", invoices.member))).toEqual([]);
    const own = await callAll(link, "acme-eu", invoices.member);
    expect(own.get("GET /invoices").body.data).toEqual([]);
    expect(JSON.stringify([...own.values()].map(({ body }) => body))).not.toMatch(/"acme"|secret/);
    expect(await statusOf("/customers/acme-de/usage/series", link)).toBe(200);
    expect(await statusOf(`/invoices/${invoices.member}`, await linkFor("acme"))).toBe(200);
    await api.put("/customers/acme-de", { parent: null });
    expect(await statusOf("/customers/acme-de/usage/series", link)).toBe(403);
  });

  it("divides usage only by what its invoices show or the link names", async () => {
    const [plain, wider] = [await linkFor("acme"), await linkFor("acme", { dimensions: ["region"] })];
    const statuses = {
      "groupBy=model": [200, 200],
      "meter=units&groupBy=model,region": [403, 200],
      "where[region]=eu&format=csv": [403, 200],
      "groupBy=provider": [403, 403],
      "where[provider]=secret-provider": [403, 403],
    };
    for (const [query, expected] of Object.entries(statuses)) {
      const path = `/customers/acme/usage/series?${query}`;
      expect([await statusOf(path, plain), await statusOf(path, wider)], query).toEqual(expected);
    }
  });

  it("divides an earlier plan's meter by what that plan's invoices show, and by no more", async () => {
    await api.post("/customers/mover/subscriptions", { plan: "batch", start: "2026-01-01", end: "2026-02-01" });
    await api.post("/customers/mover/subscriptions", { plan: "pro", start: "2026-02-01" });
    const properties = { queue: "night", model: "secret-model" };
    await api.send([{ id: "1", customer: "mover", type: "job", time: "2026-01-05T00:00:00Z", properties }]);
    const { token } = await linkFor("mover");
    const get = (query) => api.get(`/customers/mover/usage/series?from=2026-01-01&${query}`, { key: token });
    for (const query of ["groupBy=model", "where[model]=secret-model&format=csv", "meter=jobs&groupBy=model"]) {
      expect((await get(query)).status, query).toBe(403);
    }
    expect((await get("meter=jobs&groupBy=queue")).body.series).toMatchObject([{ group: { queue: "night" } }]);
    expect((await get("meter=units&groupBy=model")).status).toBe(200);
  });

  it("does not learn which meters the catalog has", async () => {
    const { token } = await linkFor("acme");
    for (const meter of ["jobs", "nothing"]) {
      const answer = await api.get(`/customers/acme/usage/series?meter=${meter}`, { key: token });
      expect(answer, meter).toMatchObject({ status: 200, body: { series: [] } });
    }
  });

  it("leaves the operator connections, however many customers ask for a slow series", async () => {
    const links = [];
    for (const customer of ["acme", "acme-eu", "acme-de", "secret-rival", "secret-sibling"])
      links.push(await linkFor(customer));
    let release: () => void;
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { catalogs } = api.runtime;
    const load = catalogs.load.bind(catalogs);
    let reading = 0;
    // A series loads the catalogs once it has its connection.
    vi.spyOn(catalogs, "load").mockImplementation(async (tx) => {
      if (new Error().stack.includes("read-series")) {
        reading += 1;
        await held;
      }
      return load(tx);
    });
    const answers = links.map((link) => statusOf(`/customers/${link.customer}/usage/series`, link));
    try {
      await expect.poll(() => reading).toBeGreaterThanOrEqual(3);
      for (const link of links) expect(await statusOf(`/customers/${link.customer}`, link)).toBe(200);
      expect(reading).toBe(3);
      expect((await api.get("/invoices?customer=acme")).status).toBe(200);
    } finally {
      release();
    }
    expect(await Promise.all(answers)).toEqual(links.map(() => 200));
  });

  it("sets a spend alert, which fires once in a cycle", async () => {
    const { token, id } = await linkFor("secret-rival");
    const set = (amount) => api.put("/customers/secret-rival/spend-alert", { amount }, { key: token });
    async function fired() {
      await new SpendWatch(api.runtime).step();
      const { data } = (await api.get("/webhooks/deliveries")).body;
      return data.filter(({ type }) => type === "alert.triggered").map(({ payload }) => payload.data);
    }
    expect((await set("12.5")).body).toEqual({ alert: { amount: "12.5", currency: "USD" } });
    expect((await api.get(`/audit?actor=${id}`)).body.entries).toMatchObject([{ actor: "portal:secret-rival" }]);
    expect(await fired()).toEqual([]);
    await api.send([{ id: "more", customer: "secret-rival", type: "call", time: "2026-02-06T00:00:00Z", quantity: 2 }]);
    const alert = { alert: "spend-alert", customer: "secret-rival", threshold: "12.5", value: "14" };
    expect([await fired(), await fired()]).toMatchObject([[alert], [alert]]);

    expect((await set("-1")).status).toBe(400);
    for (let amount = 101; amount < 120; amount++) expect((await set(amount)).status).toBe(200);
    expect((await set(120)).body).toMatchObject({ status: 429, detail: expect.stringContaining("20 times") });
  });

  it("counts what a payer pays for toward its alert, with or without a plan, and shows no more of it", async () => {
    for (const payer of ["planless", "planned"]) {
      await api.put(`/customers/${payer}`, {});
      if (payer === "planned") await api.post("/customers/planned/subscriptions", { plan: "pro", start: "2026-02-01" });
      const member = `${payer}-member`;
      await api.put(`/customers/${member}`, { parent: payer });
      await api.post(`/customers/${member}/subscriptions`, { plan: "batch", start: "2026-01-01" });
      const jobs = ["01-05", "02-05", "02-06"].map((id) => ({ id, time: `2026-${id}T00:00:00Z` }));
      await api.send(jobs.map((job) => ({ ...job, customer: member, type: "job", properties: { model: "secret" } })));
      const link = await linkFor(payer);
      const set = await api.put(`/customers/${payer}/spend-alert`, { amount: "2" }, { key: link.token });
      expect(set.status).toBe(200);
      await openHosts(api.runtime, payer);
      await new SpendWatch(api.runtime).step();
      const sent = (await api.get("/webhooks/deliveries?limit=1000")).body.data.map(({ payload }) => payload.data);
      expect(sent.filter(({ alert, customer }) => alert && customer === payer)).toMatchObject([{ value: "2" }]);

      const { body } = await api.get(`/customers/${payer}/summary`, { key: link.token });
      expect(body).toMatchObject({ isPayer: true, forecast: { costSoFar: "2" } });
      expect((await api.get(`/invoices/${body.invoiceId}`, { key: link.token })).body.total).toBe("2.00");
      expect((await api.get(`/customers/${member}/summary`)).body).toMatchObject({ isPayer: false, invoiceId: null });
      const series = `/customers/${payer}/usage/series?members=each&meter=jobs&groupBy=`;
      expect([await statusOf(`${series}queue`, link), await statusOf(`${series}model`, link)]).toEqual([200, 403]);
    }
  });

  it("shows a wallet's balance day by day", async () => {
    await api.post("/customers/prepaid/subscriptions", { plan: "pro", start: "2026-02-01" });
    await api.post("/customers/prepaid/grants", { id: "gift", amount: "50", expires: "2026-02-13" });
    api.setTime("2026-02-11T12:00:00Z");
    await api.send([{ id: "1", customer: "prepaid", type: "call", time: "2026-02-11T00:00:00Z", quantity: 4 }]);
    api.setTime("2026-02-13T12:00:00Z");
    const { days } = (await api.get("/customers/prepaid/wallet/burn-down")).body;
    expect(days).toHaveLength(30);
    expect(days.slice(-5).map(({ used, balance }) => `${used} ${balance}`)).toEqual([
      "0 0",
      "0 50",
      "8 42",
      "0 42",
      "0 0",
    ]);
  });

  it("ends when it is revoked or expires", async () => {
    const [revoked, leaked, brief] = [
      await linkFor("acme"),
      await linkFor("acme"),
      await linkFor("acme", { expiresIn: 600 }),
    ];
    expect(new URL(brief.url)).toMatchObject({
      pathname: "/portal",
      search: "",
      hash: expect.stringContaining(brief.token),
    });
    expect((await api.post(`/customers/acme-eu/portal-links/${revoked.id}/revoke`)).status).toBe(404);
    await api.post(`/customers/acme/portal-links/${revoked.id}/revoke`);
    await api.post("/keys/revoke", { key: leaked.token });
    expect(notRefused(await callAll(revoked, "acme", invoices.acme), 401)).toEqual([]);
    expect([await statusOf("/customers/acme", leaked), await statusOf("/customers/acme", brief)]).toEqual([401, 200]);
    api.setTime(brief.expiresAt);
    expect((await api.get("/customers/acme", { key: brief.token })).body).toMatchObject({
      status: 401,
      code: "sessionExpired",
    });

    const listed = (await api.get("/customers/acme/portal-links?limit=3")).body;
    expect(listed.data.map(({ status }) => status)).toEqual(["expired", "revoked", "revoked"]);
    expect(JSON.stringify([listed, await api.runtime.db.query("select * from portal_links")])).not.toContain("mlp_");
    for (const expiresIn of [0, "P2Y", "soon", "-PT1H"])
      expect((await linkFor("acme", { expiresIn })).status).toBe(400);
    expect((await linkFor("nobody")).status).toBe(404);
  });
});

import { expect, it } from "vitest";
import { recoverDatabase } from "../../services/recovery/index.js";
import { catalogAt, describeWithBackups, openBusiness, restoreAndStart, use } from "../ledger/ledger-fixtures.js";

describeWithBackups("a restore", () => {
  it("brings back portal links, revocations, spend alerts and the audit log", async () => {
    const business = await openBusiness();
    const { ok, runtime } = business;
    const linkFor = (expiresIn) => ok("POST", "/customers/acme/portal-links", { expiresIn });
    const statusOf = async ({ token }) => (await business.get("/customers/acme", { key: token })).status;
    await business.run();
    await ok("PUT", "/catalog", catalogAt("1"));
    await ok("PUT", "/customers/acme", { name: "Acme" });
    const revoked = await linkFor("P1D");
    const restore = await business.backUp();

    const [kept, brief] = [await linkFor("P1D"), await linkFor("PT1H")];
    await ok("POST", `/customers/acme/portal-links/${revoked.id}/revoke`);
    await business.put("/customers/acme/spend-alert", { amount: "5" }, { key: kept.token });
    await business.send([use("1", "acme", "01-10", 3)]);
    await business.finalize("acme", "01");
    const { entries } = await ok("GET", "/audit");
    expect(entries).toHaveLength(8);

    await business.stopRoles();
    await restoreAndStart(runtime, restore);
    // The backup does not know of the revocation.
    expect(await statusOf(revoked)).toBe(503);
    await recoverDatabase(runtime);

    business.setTime(brief.expiresAt);
    expect([await statusOf(kept), await statusOf(revoked), await statusOf(brief)]).toEqual([200, 401, 401]);
    expect((await ok("GET", "/customers/acme/spend-alert")).alert.amount).toBe("5");
    await ok("PUT", "/customers/acme", { name: "Acme Ltd" });
    const [newest, ...older] = (await ok("GET", "/audit")).entries;
    expect(newest).toMatchObject({ before: { name: "Acme" }, after: { name: "Acme Ltd" } });
    expect(older).toEqual(entries);
  });
});

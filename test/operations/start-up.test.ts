import { expect, it } from "vitest";
import { freePort } from "../../infra/stack/free-port.js";
import { runCli, startCli } from "../support/cli.js";

async function serversDown() {
  const address = `127.0.0.1:${await freePort()}`;
  return { env: { DATABASE_URL: `postgres://meterline@${address}/meterline`, KAFKA_BROKERS: address } };
}

it("a command says that the database is down, as JSON where that was asked for", async () => {
  const { code, stdout, stderr } = await runCli(["invoice", "list", "--json"], await serversDown());
  expect([code, stdout]).toEqual([1, ""]);
  expect(JSON.parse(stderr)).toEqual({
    code: "failed",
    message: expect.stringMatching(/^The database is unavailable/),
  });
});

it("serve waits for the database, and stops cleanly meanwhile", async () => {
  const server = startCli(["serve", "--port", "0"], await serversDown());
  await server.waitForOutput(/Waiting for .* The database is unavailable/);
  expect((await server.stop()).code).toBe(0);
});

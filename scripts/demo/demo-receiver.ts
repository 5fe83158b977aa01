import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { JsonObject } from "../../domain/values/index.js";

const SECRET_ENV = "METERLINE_WEBHOOK_DEMO";

/** Takes the demo's webhooks, so that the console has some to show and resend. Returns its entry for the catalog. */
export async function startReceiver(host: string): Promise<JsonObject> {
  process.env[SECRET_ENV] = randomBytes(32).toString("base64");
  const server = createServer((request, response) =>
    request.resume().on("end", () => response.setHeader("connection", "close").end()),
  );
  await once(server.listen(0, host).unref(), "listening");
  return { url: `http://${host}:${(server.address() as AddressInfo).port}/webhooks`, secretEnv: SECRET_ENV };
}

import { z } from "zod";
import { MeterlineError } from "../../../domain/values/error.js";
import { readLag } from "../../../store/lag.js";
import type { Runtime } from "../../../store/runtime.js";
import type { App } from "../app.js";
import { withDeadline } from "../with-deadline.js";

const DEADLINE_MS = 3000;

const healthSchema = z.object({
  status: z.enum(["ok", "stopped"]).describe("`stopped`: a lane is not being read, and needs an operator"),
  lag: z.int().describe("The records and facts that are not yet through the rater and both sinks"),
  stoppedLanes: z.array(z.int()).optional(),
});

export function addHealthRoutes(app: App, runtime: Runtime): void {
  app.get(
    "/health",
    { config: { scope: "public" }, schema: { summary: "Readiness and lag", response: { 200: healthSchema } } },
    async () => {
      const { lag, lanes } = await withDeadline(runtime.clock, DEADLINE_MS, readLag(runtime)).catch((error) => {
        // The cause names servers, and this route needs no key.
        runtime.logger.warn({ err: error }, "The lag cannot be read");
        throw new MeterlineError("unavailable", "The database or the log does not answer");
      });
      const stoppedLanes = lanes.filter(({ stopped }) => stopped !== null).map(({ lane }) => lane);
      return stoppedLanes.length === 0
        ? { status: "ok" as const, lag }
        : { status: "stopped" as const, lag, stoppedLanes };
    },
  );
}

import { z } from "zod";
import { codeOf, MeterlineError } from "../../../domain/values/error.js";
import { readLag } from "../../../store/lag.js";
import type { Runtime } from "../../../store/runtime.js";
import { stoppedSources } from "../../../store/stopped-sources.js";
import type { App } from "../app.js";
import { withDeadline } from "../with-deadline.js";

const DEADLINE_MS = 3000;

const healthSchema = z.object({
  status: z.enum(["ok", "stopped"]).describe("`stopped`: a lane or a source is not being read, and needs an operator"),
  lag: z.int().describe("The records and facts that are not yet through the rater and both sinks"),
  stoppedLanes: z.array(z.int()).optional(),
  stoppedSources: z.array(z.string()).optional(),
});

export function addHealthRoutes(app: App, runtime: Runtime): void {
  app.get(
    "/health",
    { config: { scope: "public" }, schema: { summary: "Readiness and lag", response: { 200: healthSchema } } },
    async () => {
      const reading = Promise.all([readLag(runtime), stoppedSources(runtime)]);
      const [{ lag, lanes }, sources] = await withDeadline(runtime.clock, DEADLINE_MS, reading).catch((error) => {
        // The cause names servers, and this route needs no key.
        runtime.logger.warn({ err: error }, "The lag cannot be read");
        if (codeOf(error) === "unknownTopic") throw new MeterlineError("unavailable", "The usage topic does not exist");
        throw new MeterlineError("unavailable", "The database or the log does not answer");
      });
      const stoppedLanes = lanes.filter(({ stopped }) => stopped !== null).map(({ lane }) => lane);
      return stoppedLanes.length + sources.length === 0
        ? { status: "ok" as const, lag }
        : { status: "stopped" as const, lag, stoppedLanes, stoppedSources: sources };
    },
  );
}

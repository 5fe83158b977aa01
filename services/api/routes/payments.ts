import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";

export function addPaymentRoutes(_app: App, _runtime: Runtime): void {}

import type { Runtime } from "../../../store/runtime.js";
import type { App } from "../app.js";
import { addHealthRoutes } from "./health.js";
import { addOpenApiRoutes } from "./openapi.js";

/** Adding routes does no I/O. Timers and the like start in an `onListen` hook, and end in an `onClose` hook. */
type AddRoutes = (app: App, runtime: Runtime) => void | Promise<void>;

/** Served by every process that listens, whatever its roles. */
export const OPERATIONS_ROUTES: readonly AddRoutes[] = [addHealthRoutes];

export const ROUTES: readonly AddRoutes[] = [
  // They are added in this order, which is also that of the OpenAPI document.
  ...OPERATIONS_ROUTES,
  addOpenApiRoutes,
];

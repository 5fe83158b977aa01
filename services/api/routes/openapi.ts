import type { App } from "../app.js";

export function addOpenApiRoutes(app: App): void {
  app.get("/openapi.json", { config: { scope: "read" }, schema: { hide: true } }, async () => app.swagger());
}

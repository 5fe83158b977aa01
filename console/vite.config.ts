import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const PAGES = ["index.html", "portal.html"].map((page) => fileURLToPath(new URL(page, import.meta.url)));

export default defineConfig({
  // Relative addresses let a proxy serve Meterline under a path of its own.
  base: "./",
  // The Content-Security-Policy allows no data: address.
  build: { assetsInlineLimit: 0, modulePreload: false, rolldownOptions: { input: PAGES } },
});

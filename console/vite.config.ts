import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let a proxy serve Meterline under a path of its own.
  base: "./",
  // The Content-Security-Policy allows no data: address.
  build: { assetsInlineLimit: 0, modulePreload: false },
});

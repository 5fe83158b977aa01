import { existsSync } from "node:fs";
import { Piscina } from "piscina";
import { MeterlineError } from "../../domain/values/index.js";
import { missingFrom } from "./e-invoice.js";
import type { RenderTask } from "./render.js";

const THREAD_FILE = new URL("./render.js", import.meta.url);
const IDLE_MS = 60_000;

export interface Renderer {
  render(task: RenderTask): Promise<Uint8Array>;
  close(): Promise<void>;
}

/** Renders in two threads of low priority, which end when they are idle, so that requests and rating go on meanwhile. */
export async function openRenderer(): Promise<Renderer> {
  // Run from its TypeScript sources, it has no file that a thread could load.
  const pool = existsSync(THREAD_FILE)
    ? new Piscina<RenderTask, Uint8Array>({
        filename: THREAD_FILE.href,
        name: "render",
        minThreads: 0,
        maxThreads: 2,
        idleTimeout: IDLE_MS,
        // Half the share of other threads. With a tenth, a busy machine hardly renders at all.
        niceIncrement: 3,
        resourceLimits: { maxOldGenerationSizeMb: 1024 },
      })
    : undefined;
  const render = pool ? (task: RenderTask) => pool.run(task) : (await import("./render.js")).render;
  return {
    async render(task: RenderTask): Promise<Uint8Array> {
      const missing = task.format === "ubl" ? missingFrom(task.source) : [];
      if (missing.length === 0) return render(task);
      const { id, status } = task.source.invoice;
      const frozen = status === "final" ? ". A final invoice keeps the details that it was issued with" : "";
      throw new MeterlineError("incompleteInvoice", `As an e-invoice, ${id} lacks ${missing.join("; ")}${frozen}`);
    },
    close: async () => pool?.destroy(),
  };
}

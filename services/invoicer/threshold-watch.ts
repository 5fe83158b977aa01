import { findOverThreshold, invoiceThreshold } from "../../store/invoicing/index.js";
import type { Runtime } from "../runtime/index.js";
import { Batches } from "./batches.js";

/** Enters a threshold invoice for each cycle whose unbilled usage has reached its subscription's amount. */
export class ThresholdWatch {
  readonly #batches: Batches;
  /** By period id: how it stood when discounts or credit kept it below. */
  #looked = new Map<string, string>();

  constructor(private readonly runtime: Runtime) {
    this.#batches = new Batches(runtime, "invoice at thresholds");
  }

  async step(signal: AbortSignal): Promise<void> {
    const looked = new Map<string, string>();
    for (const over of await findOverThreshold(this.runtime)) {
      if (signal.aborted) break;
      await this.#batches.run([over], async () => {
        const isSame = this.#looked.get(over.id) === over.stamp;
        if (isSame || (await invoiceThreshold(this.runtime, over))) looked.set(over.id, over.stamp);
      });
    }
    this.#looked = looked;
  }
}

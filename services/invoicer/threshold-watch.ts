import { SECOND_US } from "../../domain/values/index.js";
import { thawing } from "../../store/archive/index.js";
import { findOverThreshold, invoiceThreshold } from "../../store/invoicing/index.js";
import type { Runtime } from "../runtime/index.js";
import { Batches } from "./batches.js";

/** A gauge's cost grows with no event. */
const UNCHANGED_US = 60 * SECOND_US;

/** How a cycle stood when it was last looked at. */
interface Look {
  readonly stamp: string;
  readonly atUs: number;
  readonly tookUs: number;
}

/** Enters a threshold invoice for each cycle whose unbilled usage has reached its subscription's amount. */
export class ThresholdWatch {
  readonly #batches: Batches;
  /** By period id. */
  #looks = new Map<string, Look>();

  constructor(private readonly runtime: Runtime) {
    this.#batches = new Batches(runtime, "invoice at thresholds");
  }

  /** No cycle is read for more than a tenth of the time. */
  async step(signal: AbortSignal): Promise<void> {
    const { clock } = this.runtime;
    const looks = new Map<string, Look>();
    for (const over of await findOverThreshold(this.runtime)) {
      if (signal.aborted) break;
      const [last, atUs] = [this.#looks.get(over.id), clock.nowUs()];
      if (last && atUs < last.atUs + Math.max(10 * last.tookUs, last.stamp === over.stamp ? UNCHANGED_US : 0)) {
        looks.set(over.id, last);
        continue;
      }
      await this.#batches.run([over], async () => {
        if (await thawing(this.runtime, () => invoiceThreshold(this.runtime, over)))
          looks.set(over.id, { stamp: over.stamp, atUs, tookUs: clock.nowUs() - atUs });
      });
    }
    this.#looks = looks;
  }
}

import { findUnhosted, openHosts } from "../../store/contracts/index.js";
import { findOpenings, openPeriods } from "../../store/cycles/index.js";
import type { Runtime } from "../runtime/index.js";
import { Batches } from "./batches.js";

const ACCOUNTS_PER_STEP = 2000;

/** Opens subscribers' periods as they begin, so that one with no usage has a draft and owes its fee, and payers' for their members. */
export class Opener {
  readonly #batches: Batches;

  constructor(private readonly runtime: Runtime) {
    this.#batches = new Batches(runtime, "open periods");
  }

  /** True when there may be more to do. */
  async step(signal: AbortSignal): Promise<boolean> {
    const openings = await findOpenings(this.runtime, this.#batches.resting(), ACCOUNTS_PER_STEP);
    await this.#batches.runByLane(openings, signal, (batch) => openPeriods(this.runtime, batch));
    const payers = await findUnhosted(this.runtime, this.#batches.resting(), ACCOUNTS_PER_STEP);
    for (const payer of payers) await this.#batches.run([payer], () => openHosts(this.runtime, payer.customer));
    return openings.length > 0 || payers.length === ACCOUNTS_PER_STEP;
  }
}

/** Resolves once every period that has begun is open. */
export async function openAllPeriods(runtime: Runtime): Promise<void> {
  const opener = new Opener(runtime);
  const { signal } = new AbortController();
  while (await opener.step(signal));
}

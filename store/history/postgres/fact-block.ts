import type { CopyWriter } from "../../../infra/db/copy-writer.js";
import { MAX_BLOCK_ENTRIES, writeIds, writeSteps, writeTimes } from "./block-columns.js";
import { SEQUENCES_PER_STRETCH } from "./block-conditions.js";
import { UtcMonth } from "./utc-month.js";

/** Those that `write` gives. */
export const FACT_BLOCK_COLUMNS = `last_sequence, sequence, sequence_steps, "offset", offset_steps, event_time, event_times,
  event_id_uuid, event_id_text, event_id_uuids, event_id_texts, figures`;
const MAX_OFFSET_STEP = 2 ** 30;

const month = new UtcMonth();

/** Facts that differ only in their events and figures, within one stretch of sequences and one UTC month. */
export class FactBlock {
  readonly #sequences: number[] = [];
  readonly #offsets: (number | null)[] = [];
  readonly #timesUs: number[] = [];
  readonly #eventIds: (string | null)[] = [];
  readonly #figures: string[] = [];

  fits(sequence: number, offset: number | null, timeUs: number): boolean {
    const first = this.#offsets[0] as number | null;
    month.moveTo(this.#timesUs[0] as number);
    return (
      this.#sequences.length < MAX_BLOCK_ENTRIES &&
      stretchOf(sequence) === stretchOf(this.#sequences[0] as number) &&
      month.has(timeUs) &&
      (offset === null || first === null ? offset === first : Math.abs(offset - first) < MAX_OFFSET_STEP)
    );
  }

  /** In order of sequence. */
  add(sequence: number, offset: number | null, timeUs: number, eventId: string | null, figures: string): void {
    this.#sequences.push(sequence);
    this.#offsets.push(offset);
    this.#timesUs.push(timeUs);
    this.#eventIds.push(eventId);
    this.#figures.push(figures);
  }

  write(rows: CopyWriter): void {
    rows.bigint(this.#sequences.length === 1 ? null : (this.#sequences.at(-1) as number));
    writeSteps(rows, "smallint", this.#sequences);
    writeSteps(rows, "int", this.#offsets);
    writeTimes(rows, this.#timesUs);
    writeIds(rows, this.#eventIds);
    rows.text(this.#figures.join(";"));
  }
}

function stretchOf(sequence: number): number {
  return Math.floor(sequence / SEQUENCES_PER_STRETCH);
}

import type { FactCursor } from "../../../infra/codecs/packed-facts.js";
import { CopyWriter } from "../../../infra/db/copy-writer.js";
import type { Sql } from "../../../infra/db/database.js";
import { FACT_BLOCK_COLUMNS, FactBlock } from "./fact-block.js";
import type { ContextRow, KnownContext } from "./fact-contexts.js";
import type { FactRows } from "./fact-run.js";
import type { MonthPartitions } from "./month-partitions.js";

const COLUMNS = `context_id, ${FACT_BLOCK_COLUMNS}`;
const COLUMN_COUNT = COLUMNS.split(",").length;

/** Writes facts as rows of `fact_blocks`. */
export class FactBlocks implements FactRows {
  readonly #rows: CopyWriter;
  /** Where each row's context id goes in the COPY. */
  readonly #places: [place: number, context: KnownContext][] = [];
  #context: KnownContext | undefined;
  #block = new FactBlock();

  constructor(
    private readonly partitions: MonthPartitions,
    expectedFacts: number,
  ) {
    this.#rows = new CopyWriter(expectedFacts * 120);
  }

  add(context: KnownContext, cursor: FactCursor): void {
    const { sequence, offset, timeUs } = cursor;
    if (context !== this.#context || !this.#block.fits(sequence, offset, timeUs)) this.#write();
    this.#context = context;
    this.#block.add(sequence, offset, timeUs, cursor.eventId, cursor.figures);
  }

  prepare(days: readonly number[]): Promise<void> {
    return this.partitions.cover(days);
  }

  async store(tx: Sql, rowOf: (context: KnownContext) => ContextRow): Promise<void> {
    this.#write();
    for (const [place, context] of this.#places) this.#rows.fillBigint(place, rowOf(context).id);
    await tx.copy(`fact_blocks (${COLUMNS})`, this.#rows.finish());
  }

  #write(): void {
    if (this.#context === undefined) return;
    this.#places.push([this.#rows.row(COLUMN_COUNT).reserveBigint(), this.#context]);
    this.#block.write(this.#rows);
    [this.#context, this.#block] = [undefined, new FactBlock()];
  }
}

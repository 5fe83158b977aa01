import type { FactCause, FactDraft } from "../../../domain/accounts/index.js";
import { ByteWriter } from "../../../infra/codecs/byte-writer.js";
import { writeFiguresOfDraft } from "../../../infra/codecs/fact-figures.js";
import { CopyWriter } from "../../../infra/db/copy-writer.js";
import type { Sql } from "../../../infra/db/database.js";
import type { ReplayedBatch } from "../facts.js";
import { FACT_BLOCK_COLUMNS, FactBlock } from "./fact-block.js";

const COLUMNS = `line_id, revision, lane, event_code, source, ${FACT_BLOCK_COLUMNS}`;
const COLUMN_COUNT = COLUMNS.split(",").length;

interface OpenBlock {
  readonly first: FactDraft;
  readonly block: FactBlock;
}

/** A line's blocks do not overlap, so its facts can be read in order a block at a time. */
export class ReplayedBlocks implements ReplayedBatch {
  count = 0;
  readonly #rows = new CopyWriter(64 * 1024);
  readonly #figures = new ByteWriter(Buffer.allocUnsafe(256));

  constructor(
    private readonly tx: Sql,
    private readonly afterSequence: number,
  ) {}

  add(facts: readonly FactDraft[]): void {
    const figures = this.#figures;
    const byLine = new Map<string | null, OpenBlock>();
    for (const draft of facts) {
      const { event, offset } = draft.cause as FactCause;
      const sequence = this.afterSequence + ++this.count;
      let open = byLine.get(draft.scope.lineId);
      if (!open || !isAlike(open.first, draft) || !open.block.fits(sequence, offset, event.timeUs)) {
        if (open) this.#write(open);
        open = { first: draft, block: new FactBlock() };
        byLine.set(draft.scope.lineId, open);
      }
      figures.length = 0;
      writeFiguresOfDraft(figures, draft);
      open.block.add(sequence, offset, event.timeUs, event.id, figures.bytes.toString("latin1", 0, figures.length));
    }
    for (const open of byLine.values()) this.#write(open);
  }

  async store(): Promise<void> {
    if (this.count > 0) await this.tx.copy(`replay_fact_blocks (${COLUMNS})`, this.#rows.finish());
  }

  #write({ first: { scope, cause }, block }: OpenBlock): void {
    const { lane, event } = cause as FactCause;
    const rows = this.#rows.row(COLUMN_COUNT).uuid(scope.lineId as string);
    block.write(rows.bigint(scope.revision).smallint(lane).text(event.type).text(event.source));
  }
}

function isAlike({ cause: a }: FactDraft, { cause: b }: FactDraft): boolean {
  return a?.lane === b?.lane && a?.event.type === b?.event.type && a?.event.source === b?.event.source;
}

export async function dropReplayed(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  await tx.query(
    `delete from replay_fact_blocks t using periods p join lines l on l.book = p.book and l.period_id = p.id
     where p.book = $1 and p.customer = any($2::text[]) and t.line_id = l.id and t.revision = p.revision`,
    [book, customers],
  );
}

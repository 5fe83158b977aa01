import type { Kind } from "../../../domain/pipeline/index.js";
import type { FactCursor } from "../../../infra/codecs/packed-facts.js";
import type { Sql } from "../../../infra/db/database.js";
import type { EventColumns } from "../event-columns.js";
import { EventDays } from "../postgres/event-days.js";
import { type ContextRow, FactContexts, type KnownContext } from "../postgres/fact-contexts.js";
import { type FactRows, FactRunRows } from "../postgres/fact-run.js";
import type { EventWriter, FactWriter } from "../writers.js";
import { EVENT_LINE, entryCells, eventLine, FACT_LINE, lineStart } from "./lines.js";
import { acknowledge, dropUncommitted, newAttempt, wholeClickHouse } from "./progress.js";

export function eventWriter(): EventWriter {
  /** By lane: the offset after this writer's last insert. A batch that begins elsewhere may follow one that failed. */
  const ends = new Map<number, number>();
  return {
    batch(lane, parts, fromOffset) {
      const attempt = newAttempt();
      const { lines, days, end } = linesOf(lane, parts, fromOffset, attempt);
      return {
        async prepare(): Promise<void> {},
        async store(tx: Sql): Promise<void> {
          const isNext = ends.get(lane) === fromOffset;
          ends.delete(lane);
          if (!isNext) await dropUncommitted(tx, "events", lane, fromOffset);
          if (lines === "") return;
          await (await wholeClickHouse(tx)).insert("events", EVENT_LINE, lines);
          await acknowledge(tx, "copiedEvents", lane, end);
          await days.store(tx, lane);
          ends.set(lane, end);
        },
      };
    },
    forget: () => ends.clear(),
  };
}

function linesOf(
  lane: number,
  parts: readonly EventColumns[],
  fromOffset: number,
  attempt: number,
): { lines: string; days: EventDays; end: number } {
  const days = new EventDays();
  let [lines, end] = ["", fromOffset];
  for (const part of parts) {
    const customers: (string | null)[] = new Array(part.offsets.length);
    for (const [customer, { indexes }] of part.senders) for (const index of indexes) customers[index] = customer;
    part.offsets.forEach((offset, index) => {
      if (offset < fromOffset) return;
      const [timeUs, properties] = [part.timesUs[index] as number, part.properties[index]];
      const { type, source } = part.kinds[index] as Kind;
      const refused = properties === undefined ? part.refused.get(offset) : undefined;
      lines += eventLine(
        {
          lane,
          offset,
          recovered: false,
          customer: customers[index],
          timeUs,
          arrivedUs: part.arrivedUs[index] as number,
          id: part.ids[index],
          type,
          source,
          quantity: part.quantities[index],
          properties,
          leases: part.leases[index],
          payload: refused?.payload,
          headers: refused?.headers,
        },
        attempt,
      );
      days.add(timeUs, offset);
      end = offset + 1;
    });
  }
  return { lines, days, end };
}

export function factWriter(): FactWriter {
  const contexts = new FactContexts();
  return {
    run: (lane, parts, afterSequence) =>
      new FactRunRows(() => new FactLines(lane), contexts, lane, parts, afterSequence),
    forget: () => contexts.forget(),
  };
}

class FactLines implements FactRows {
  readonly #entries = new Map<KnownContext, string[]>();
  #lastSequence = 0;

  constructor(private readonly lane: number) {}

  add(context: KnownContext, cursor: FactCursor): void {
    const own = this.#entries.get(context) ?? [];
    if (own.push(entryCells(cursor)) === 1) this.#entries.set(context, own);
    this.#lastSequence = Math.max(this.#lastSequence, cursor.sequence);
  }

  async prepare(): Promise<void> {}

  async store(tx: Sql, rowOf: (context: KnownContext) => ContextRow): Promise<void> {
    let lines = "";
    for (const [context, entries] of this.#entries) {
      const start = lineStart(this.lane, context.epoch, rowOf(context).key, context.customer);
      lines += start + entries.join(start);
    }
    await (await wholeClickHouse(tx)).insert("facts", FACT_LINE, lines);
    await acknowledge(tx, "copiedFacts", this.lane, this.#lastSequence);
  }
}

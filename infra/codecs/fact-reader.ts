import { LRUCache } from "lru-cache";
import type { Fact } from "../../domain/facts/index.js";
import { digest, parseInstant } from "../../domain/values/index.js";
import { parseFact } from "./fact-codec.js";
import { writeFiguresOfFact } from "./fact-figures.js";
import { readFactLine } from "./fact-line.js";
import { type FactOrigin, FactPacker, type PackedFacts } from "./packed-facts.js";

type Known = FactOrigin & Pick<Fact, "externalCustomerId">;

/** The facts of one lane that have come in order so far, and the number of each part that they share. */
interface Run {
  readonly packer: FactPacker;
  readonly numbers: Map<Known, number>;
}

/** Packs facts that come as JSON. */
export class FactReader {
  /** By the digest of a shared part. One that is here has been checked. */
  readonly #known = new LRUCache<string, Known>({ maxSize: 100_000, sizeCalculation: () => 1 });

  /**
   * `add` takes a line of JSON, and drops text that is no fact. `packed` gives what it has taken: in order within each
   * lane, and cut wherever a sequence does not follow the one before.
   */
  begin(): { add(json: string): void; packed(): PackedFacts[] } {
    const runs = new Map<string, Run>();
    const packers: FactPacker[] = [];
    let last: { readonly members: string; readonly known: Known | undefined; readonly lane: string } | undefined;
    const add = (json: string): void => {
      const line = readFactLine(json);
      const timeUs = line && parseInstant(line.eventTime);
      if (line === undefined || timeUs === undefined) return;
      if (line.shared !== last?.members) {
        const known = this.#check(line.shared, json);
        last = { members: line.shared, known, lane: `${known?.environmentId} ${known?.epoch} ${known?.lane}` };
      }
      const { known, members, lane } = last;
      if (known === undefined) return;
      let run = runs.get(lane);
      if (run === undefined || line.sequence !== run.packer.firstSequence + run.packer.count) {
        run = { packer: new FactPacker(known, line.sequence), numbers: new Map() };
        runs.set(lane, run);
        packers.push(run.packer);
      }
      const number = run.numbers.get(known) ?? run.packer.share({ customer: known.externalCustomerId, members });
      run.numbers.set(known, number);
      const { offset, rawEventId: eventId } = line;
      const key = eventId === null ? "" : line.idempotencyKey;
      run.packer.add(number, { offset, timeUs, key, eventId }, line, writeFiguresOfFact);
    };
    return { add, packed: () => packers.map((packer) => packer.packed()) };
  }

  #check(members: string, json: string): Known | undefined {
    const key = digest(members);
    const known = this.#known.get(key);
    if (known) return known;
    const fact = parseFact(json);
    if (fact === undefined) return undefined;
    const { environmentId, epoch, lane, externalCustomerId } = fact;
    const checked = { environmentId, epoch, lane, externalCustomerId };
    this.#known.set(key, checked);
    return checked;
  }
}

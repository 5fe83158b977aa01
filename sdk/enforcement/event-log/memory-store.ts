import { sumOf } from "../../../domain/values/index.js";
import type {
  Cell,
  Claimed,
  EventStore,
  LeaseStore,
  NewEvent,
  SeriesRow,
  Slicing,
  Span,
  StoredCatalog,
  StoredEvent,
  StoredLeases,
} from "./event-store.js";

export class MemoryStore implements EventStore, LeaseStore {
  readonly leaseStore = this;
  readonly #claims = new Map<string, Claimed>();
  readonly #streams = new Map<string, StoredEvent[]>();
  /** By series, then position. */
  readonly #rows = new Map<string, Map<number, SeriesRow>>();
  readonly #catalogs: StoredCatalog[] = [];
  readonly #leases = new Map<string, StoredLeases>();

  async createTables(): Promise<void> {}

  async createLeaseTable(): Promise<void> {}

  async claim({ identity, checksum, stream, timeUs, json }: NewEvent): Promise<Claimed> {
    const first = this.#claims.get(identity);
    if (first) return first;
    const position = this.#claims.size + 1;
    this.#claims.set(identity, { isNew: false, position, checksum });
    entryOf(this.#streams, stream, []).push({ position, timeUs, json });
    return { isNew: true, position, checksum };
  }

  async addRows(rows: readonly SeriesRow[]): Promise<void> {
    for (const row of rows) entryOf(this.#rows, row.series, new Map()).set(row.position, row);
  }

  async unread(stream: string, series: string, { fromUs, toUs }: Span, limit: number): Promise<StoredEvent[]> {
    const read = this.#rows.get(series);
    return (this.#streams.get(stream) ?? [])
      .filter(({ timeUs, position }) => fromUs <= timeUs && timeUs < toUs && !read?.has(position))
      .sort((a, b) => a.timeUs - b.timeUs)
      .slice(0, limit);
  }

  async events(stream: string, { fromUs, toUs }: Span, after: number, limit: number): Promise<StoredEvent[]> {
    return (this.#streams.get(stream) ?? [])
      .filter(({ timeUs, position }) => (timeUs === fromUs ? position > after : timeUs > fromUs) && timeUs < toUs)
      .sort((a, b) => a.timeUs - b.timeUs)
      .slice(0, limit);
  }

  async cells(series: string, { fromUs, toUs, stepUs, cutsUs }: Slicing): Promise<Cell[]> {
    const byCell = new Map<string, SeriesRow[]>();
    for (const row of this.#rows.get(series)?.values() ?? []) {
      const { group, timeUs } = row;
      if (group === null || timeUs < fromUs || timeUs >= toUs) continue;
      const step = stepUs === undefined ? 0 : timeUs - ((timeUs - fromUs) % stepUs);
      entryOf(byCell, `${step} ${cutsUs.findIndex((cutUs) => timeUs < cutUs)} ${group}`, []).push(row);
    }
    return [...byCell.values()].map(cellOf);
  }

  async id(): Promise<undefined> {
    return undefined;
  }

  async hasEvents(): Promise<boolean> {
    return this.#claims.size > 0;
  }

  async catalogs(after: number): Promise<StoredCatalog[]> {
    return this.#catalogs.slice(after);
  }

  async addCatalog(catalog: StoredCatalog): Promise<void> {
    this.#catalogs[catalog.version - 1] ??= catalog;
  }

  async leases(customerKey: string): Promise<StoredLeases | undefined> {
    return this.#leases.get(customerKey);
  }

  async replaceLeases(customerKey: string, next: StoredLeases): Promise<boolean> {
    if ((this.#leases.get(customerKey)?.version ?? 0) !== next.version - 1) return false;
    this.#leases.set(customerKey, next);
    return true;
  }
}

function cellOf(rows: readonly SeriesRow[]): Cell {
  const marks = [...new Set(rows.flatMap(({ mark }) => mark ?? []))];
  return {
    group: rows[0]?.group as string,
    firstUs: rows.reduce((firstUs, { timeUs }) => Math.min(firstUs, timeUs), Infinity),
    count: rows.length,
    value: sumOf(rows, ({ value }) => value),
    product: sumOf(rows, ({ product }) => product),
    greatestMark: marks.sort().at(-1) ?? null,
    distinctMarks: marks.length,
  };
}

function entryOf<Value>(map: Map<string, Value>, key: string, empty: NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, empty);
  return map.get(key) as Value;
}

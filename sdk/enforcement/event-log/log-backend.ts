import type { Catalog, Charge } from "../../../domain/catalog/index.js";
import {
  type Balance,
  type BalanceRequest,
  type Books,
  balanceOf,
  grantLease,
  isBudgeted,
  type LeaseAnswer,
  type LeaseRequest,
  type LeaseReturn,
  movedLease,
  type Phase,
  type Policy,
  phaseAt,
  policyOf,
  type Quote,
  type QuoteRequest,
  quoteOf,
} from "../../../domain/enforcement/index.js";
import type { UsageEvent } from "../../../domain/events/index.js";
import type { Meter } from "../../../domain/metering/index.js";
import { decimal, grouped, MeterlineError, min } from "../../../domain/values/index.js";
import type { Backend, RefusedEvent } from "../backend.js";
import { CatalogLog } from "./catalog-log.js";
import type { EventLog } from "./event-log.js";
import { type Kept, LeaseBook, leaseRows } from "./lease-book.js";
import { measureCharges } from "./measure-charge.js";
import { MemoryStore } from "./memory-store.js";

const NO_LEASES =
  "ClickHouse alone cannot hold a hard limit, since it cannot grant a unit to only one process. Give createEventLog " +
  "db and dialect (Postgres, MySQL or SQLite) beside clickhouse: that database keeps the leases, and ClickHouse the events";

interface Append {
  readonly customer: string;
  start(): Promise<unknown>;
}

const backends = new WeakMap<EventLog, Backend>();

/** The enforcers of a log share its leases, in whatever process they are. */
export function logBackend(log: EventLog): Backend {
  if (!(log instanceof CatalogLog)) throw new MeterlineError("invalidOption", "log must come from createEventLog");
  let backend = backends.get(log);
  if (backend === undefined) {
    const books = new LogBooks(log);
    backend = { policies: books, leases: books, usage: books };
    backends.set(log, backend);
  }
  return backend;
}

/** The server's lease rules over a log's totals. */
class LogBooks {
  readonly #leases: LeaseBook;
  /** The end of each busy customer's queue. It spares this process races with itself. */
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(private readonly log: CatalogLog) {
    const { store, clock } = log;
    if (store.leaseStore === undefined && hasHardLimit(log.catalog))
      throw new MeterlineError("invalidOption", NO_LEASES);
    // With no limit, a lease only tells which units of an estimate are included, so each process may keep its own.
    this.#leases = new LeaseBook(store, store.leaseStore ?? new MemoryStore(), clock);
  }

  async resolve(customer: string, timeUs: number): Promise<Policy> {
    const { journal, account } = await this.log.schedules.booksOf(customer, timeUs);
    const policy = policyOf(journal, account, timeUs);
    return this.log.store.leaseStore === undefined ? deniedIfLimited(policy) : policy;
  }

  async quote({ customer, timeUs, group }: QuoteRequest): Promise<Quote> {
    const { journal, account } = await this.log.schedules.booksOf(customer, timeUs);
    return quoteOf(journal, account, timeUs, group);
  }

  recalled(owner: string): Promise<string[]> {
    return this.#leases.recalled(owner);
  }

  acquire(request: LeaseRequest): Promise<LeaseAnswer> {
    const { id, customer, sequence } = request;
    return this.#inTurn(customer, () =>
      this.#leases.change<LeaseAnswer>(customer, async (kept) => {
        const before = kept.get(id);
        // One that was settled or written off is forgotten, and must not come back.
        if (before === undefined && sequence > 1) return { result: { status: "ended" } };
        if (before && !before.lease.returned && sequence <= before.sequence) return { result: before.answer };
        const { answer, lease, recalled } = grantLease(await this.#booksFor(request, kept), request);
        return { result: answer, changed: lease && { lease, sequence, answer }, recalled };
      }),
    );
  }

  /** A process's calls keep their order here, so no request is still on the way when its lease is returned. */
  async giveBack(returns: readonly LeaseReturn[]): Promise<void> {
    const giveBack = ({ id, customer, used, open, moved }: LeaseReturn): Promise<void> =>
      this.#leases.change(customer, async (kept) => {
        const before = kept.get(id);
        if (before === undefined) {
          const lease = moved && movedLease(id, moved, decimal(used));
          return { result: undefined, changed: lease && { lease, sequence: 0, answer: { status: "ended" } } };
        }
        const { lease, sequence, answer } = before;
        const units = lease.returned ? min(lease.units, decimal(used)) : decimal(used);
        return { result: undefined, changed: { sequence, answer, lease: { ...lease, units, open, returned: true } } };
      });
    await Promise.all(returns.map((given) => this.#inTurn(given.customer, () => giveBack(given))));
  }

  balance(request: BalanceRequest): Promise<Balance | null> {
    return this.#inTurn(request.customer, async () => {
      const { kept } = await this.#leases.read(request.customer);
      return balanceOf(await this.#booksFor(request, kept), request);
    });
  }

  id(): Promise<string | undefined> {
    return this.log.id();
  }

  async send(events: readonly string[]): Promise<RefusedEvent[]> {
    const refused: RefusedEvent[] = [];
    const phases = new Map<string, Phase | undefined>();
    const { appendsAtOnce = 1 } = this.log.store;
    const appends: Append[] = [];
    for (const [index, json] of events.entries()) {
      const refuse = (error: unknown): undefined => {
        if (!(error instanceof MeterlineError)) throw error;
        refused.push({ index, message: error.message });
      };
      const input = JSON.parse(json);
      const checked = await Promise.resolve()
        .then(() => this.log.recorder.check(input))
        .catch(refuse);
      if (checked === undefined) continue;
      const meters = checked.event.leases && (await this.#metersOf(checked.event, phases));
      const start = (): Promise<unknown> =>
        this.log.appendWith(input, (event, position) => leaseRows(event, position, meters)).catch(refuse);
      appends.push({ customer: checked.event.customer, start });
      if (appends.length === appendsAtOnce) await this.#appendTogether(appends.splice(0));
    }
    await this.#appendTogether(appends);
    return refused.sort((a, b) => a.index - b.index);
  }

  /** In each customer's turn, or a grant between an event and its lease's rows would count those units twice. */
  async #appendTogether(appends: readonly Append[]): Promise<void> {
    const turns = [...grouped(appends, ({ customer }) => customer)].map(([customer, own]) =>
      this.#inTurn(customer, () => Promise.all(own.map(({ start }) => start()))),
    );
    await Promise.all(turns);
  }

  /** As its policy had them, which may be as in an earlier catalog. `phases` has the last that each customer was in. */
  async #metersOf(
    { customer, type, timeUs }: UsageEvent,
    phases: Map<string, Phase | undefined>,
  ): Promise<readonly Meter[] | undefined> {
    const known = phases.get(customer);
    if (!known || timeUs < known.fromUs || timeUs >= known.toUs) {
      const { journal, account } = await this.log.schedules.booksOf(customer, timeUs);
      phases.set(customer, phaseAt(journal, account, timeUs));
    }
    return phases.get(customer)?.metering.metersByEvent.get(type);
  }

  /** With the lines that bear on the meter: its own, or under a budget all of them. */
  async #booksFor(
    { customer, meter, timeUs }: LeaseRequest | BalanceRequest,
    kept: ReadonlyMap<string, Kept>,
  ): Promise<Books> {
    const { journal, account } = await this.log.schedules.booksOf(customer, timeUs);
    const phase = phaseAt(journal, account, timeUs);
    if (phase) {
      const own = phase.plan.chargesByMeter.get(meter)?.map(({ name }) => name) ?? [];
      await measureCharges(this.log.recorder, phase, isBudgeted(phase) ? phase.terms.runs.keys() : own);
    }
    return { journal, account, leases: [...kept.values()].map(({ lease }) => lease) };
  }

  #inTurn<Result>(customer: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#queues.get(customer) ?? Promise.resolve()).then(work);
    const leave = (): void => {
      if (this.#queues.get(customer) === end) this.#queues.delete(customer);
    };
    const end: Promise<void> = result.then(leave, leave);
    this.#queues.set(customer, end);
    return result;
  }
}

function hasHardLimit({ plans, spec }: Catalog): boolean {
  const blocks = (charge: Charge): boolean => charge.enabled && charge.overage === "block" && !charge.spec.unlimited;
  return (
    [...plans.values()].some(
      (plan) => plan.spec.billingMode === "prepaid" || [...plan.charges.values()].some(blocks),
    ) || spec.subscriptions.some(({ spendLimit }) => spendLimit !== undefined)
  );
}

/**
 * A subscription, or another process's catalog, can bring a limit at any time. An error would be an outage, which fails
 * open. Every meter is denied, since an event of one may feed the limited one.
 */
function deniedIfLimited(policy: Policy): Policy {
  const meters = Object.entries(policy.meters);
  if (!policy.budgeted && !meters.some(([, { charge }]) => charge?.overage === "block")) return policy;
  const denied = meters.map(([name, { definition, charge }]) => [
    name,
    { definition, charge: charge && { ...charge, unsupported: NO_LEASES, supportedByGroup: false } },
  ]);
  return { ...policy, meters: Object.fromEntries(denied) };
}

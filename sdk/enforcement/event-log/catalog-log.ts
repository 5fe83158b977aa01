import type { Period } from "../../../domain/accounts/index.js";
import {
  type BilledLine,
  gaugeOf,
  heldQuantity,
  NO_GROUP,
  type Part,
  quantityOf,
  Run,
} from "../../../domain/billing/index.js";
import { type Catalog, Charge } from "../../../domain/catalog/index.js";
import { instantSchema, nameSchema } from "../../../domain/documents/index.js";
import { excerpt } from "../../../domain/events/index.js";
import { emptyTally } from "../../../domain/metering/index.js";
import {
  formatDecimal,
  formatInstant,
  formatMoney,
  MeterlineError,
  roundMoney,
  sumOf,
} from "../../../domain/values/index.js";
import type { EventInput } from "../../producer/event-input.js";
import { CatalogVersions } from "./catalog-versions.js";
import { heldOver } from "./earlier-levels.js";
import type { ChargeAmount, ChargeLine, ChargeQuantity, EventLog, Time } from "./event-log.js";
import type { EventStore, Span } from "./event-store.js";
import { type MoreRows, Recorder } from "./recorder.js";
import { type PricedPeriod, Schedules, type SubscriptionLookup } from "./schedules.js";
import { Series } from "./series.js";
import { slicingOf, tallyCell } from "./tally-cell.js";
import { valueCharge } from "./value-charge.js";

/** The one `EventLog`: a catalog over a store. */
export class CatalogLog implements EventLog {
  readonly recorder: Recorder;
  readonly schedules: Schedules;
  readonly #versions: CatalogVersions;

  constructor(
    readonly catalog: Catalog,
    readonly store: EventStore,
    subscriptions: SubscriptionLookup | undefined,
    readonly clock: { nowUs(): number },
  ) {
    this.recorder = new Recorder(catalog, store);
    this.#versions = new CatalogVersions(catalog, store, clock.nowUs());
    this.schedules = new Schedules(this.#versions, subscriptions);
  }

  async createTables(): Promise<void> {
    await this.store.createTables();
    await this.#versions.enter();
  }

  async id(): Promise<string | undefined> {
    await this.#versions.enter();
    return this.store.id();
  }

  reprice(): Promise<void> {
    return this.#versions.reprice();
  }

  append(event: EventInput): Promise<"appended" | "duplicate"> {
    return this.appendWith(event, () => []);
  }

  async appendWith(event: EventInput, rowsOf: MoreRows): Promise<"appended" | "duplicate"> {
    await this.#versions.enter();
    return this.recorder.append(event, rowsOf);
  }

  async sum(customer: string, meter: string, from: Time, to: Time): Promise<string> {
    const whole = { ...readSpan(from, to), stepUs: undefined, cutsUs: [] };
    const cells = await this.recorder.cells(readCustomer(customer), this.#seriesOf(meter), whole);
    return formatDecimal(sumOf(cells, ({ value }) => value));
  }

  async aggregate(customer: string, meter: string, from: Time, to: Time): Promise<string> {
    const series = this.#seriesOf(meter);
    const span = readSpan(from, to);
    const cycle = await this.schedules.cycleOver(readCustomer(customer), span);
    if (span.fromUs === span.toUs) return "0";
    if (series.meter.sharing === "held") {
      const held = await heldOver(this.recorder, readCustomer(customer), gaugeOf(series.meter, []), span);
      return formatDecimal(heldQuantity(series.meter, cycle, held));
    }
    const run = new Run(cycle, [{ ...span, span: 0, charge: new Charge(meter, {}, series.meter) }]);
    const tally = emptyTally();
    for (const cell of await this.recorder.cells(readCustomer(customer), series, slicingOf(run)))
      tallyCell(tally, run, series, cell, null);
    return formatDecimal(quantityOf(run, run.partsFor(NO_GROUP, "")[0] as Part, [tally], 0));
  }

  async quantity(customer: string, name: string, at: Time = new Date()): Promise<ChargeQuantity> {
    const { periodStart, periodEnd, quantity, covered, billable } = await this.charge(customer, name, at);
    return { periodStart, periodEnd, quantity, covered, billable };
  }

  async charge(customer: string, name: string, at: Time = new Date()): Promise<ChargeAmount> {
    const priced = await this.#find(customer, name, at);
    const { currency } = priced.period;
    const lines = await valueCharge(this.recorder, priced, name);
    const rounded = sumOf(lines, ({ valuation }) => roundMoney(valuation.cost, currency));
    return {
      ...quantityIn(priced.period, lines),
      currency,
      lines: lines.map((line) => publicLine(line, currency)),
      exactAmount: formatDecimal(sumOf(lines, ({ valuation }) => valuation.cost)),
      amount: formatMoney(rounded, currency),
    };
  }

  #seriesOf(name: string): Series {
    const meter = this.catalog.meters.get(name);
    if (meter === undefined) throw new MeterlineError("unknownMeter", `The catalog has no meter ${excerpt(name)}`);
    return new Series(meter);
  }

  async #find(customer: string, name: string, at: Time): Promise<PricedPeriod> {
    const atUs = readTime(at, "at");
    const found = await this.schedules.periodAt(readCustomer(customer), atUs);
    if (found === undefined) {
      const message = `${excerpt(customer)} has no subscription at ${formatInstant(atUs)}, and there is no default plan`;
      throw new MeterlineError("noPlan", message);
    }
    if (found.terms.stretches.some(({ plan }) => plan.charges.has(name))) return found;
    throw new MeterlineError(
      "unknownCharge",
      `The plan ${found.terms.at(atUs).plan.name} has no charge ${excerpt(name)}`,
    );
  }
}

function quantityIn({ startUs, endUs }: Period, lines: readonly BilledLine[]): ChargeQuantity {
  return { periodStart: formatInstant(startUs), periodEnd: formatInstant(endUs), ...unitsOf(lines) };
}

function unitsOf(lines: readonly BilledLine[]): Pick<ChargeLine, "quantity" | "covered" | "billable"> {
  const total = (field: "quantity" | "covered" | "billable"): string =>
    formatDecimal(sumOf(lines, ({ valuation }) => valuation[field]));
  return { quantity: total("quantity"), covered: total("covered"), billable: total("billable") };
}

function publicLine(line: BilledLine, currency: string): ChargeLine {
  const { kind, group, priceFromUs } = line.name;
  return {
    kind: kind as ChargeLine["kind"],
    group: { ...group },
    ...(priceFromUs !== null && { priceFrom: formatInstant(priceFromUs) }),
    ...(line.part && { from: formatInstant(line.part.fromUs), to: formatInstant(line.part.toUs) }),
    ...unitsOf([line]),
    exactAmount: formatDecimal(line.valuation.cost),
    amount: formatMoney(line.valuation.cost, currency),
  };
}

function readCustomer(customer: string): string {
  const { data, error } = nameSchema.safeParse(customer);
  if (error) throw new MeterlineError("invalidField", `customer ${error.issues[0]?.message}`);
  return data;
}

function readTime(time: Time, name: string): number {
  const { data, error } = instantSchema.safeParse(time instanceof Date ? time.toJSON() : time);
  if (error) throw new MeterlineError("invalidTime", `${name} ${error.issues[0]?.message}`);
  return data;
}

function readSpan(from: Time, to: Time): Span {
  const span = { fromUs: readTime(from, "from"), toUs: readTime(to, "to") };
  if (span.toUs < span.fromUs) throw new MeterlineError("invalidRange", "to is before from");
  return span;
}

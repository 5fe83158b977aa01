import fc from "fast-check";
import { commitmentRequestSchema, oneOffRequestSchema } from "../../domain/contracts/index.js";
import { creditNoteRequestSchema } from "../../domain/invoicing/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { putCustomer } from "../../store/accounts/index.js";
import { addCommitment, addOneOff } from "../../store/contracts/index.js";
import { makeChange, toSubscribe } from "../../store/cycles/index.js";
import { enterCreditNote } from "../../store/invoicing/index.js";
import { microsOf } from "../model/calendar.js";
import type { CatalogDocument, EventIdentity, GrantDocument } from "../model/inputs.js";
import { LAST, type Request } from "./agreed.js";
import type { Books, OpenBooks } from "./books.js";
import { type Contract, contracts, fitForContracts, MEMBERS_END } from "./contracts.js";
import type { Installation } from "./installation.js";
import { type Law, law } from "./law.js";
import type { Story } from "./stories.js";

/** An open period that a request can close. */
export interface Open {
  readonly id: string;
  readonly kind: string;
  readonly retired: boolean;
  readonly startUs: number;
  readonly dueUs: number;
}

/** The real services, with a contract beside the story. */
export class Signed implements Books {
  /** The members' too. */
  readonly sent: EventIdentity[] = [];
  readonly voided: EventIdentity[] = [];

  private constructor(
    readonly books: Installation,
    private readonly contract: Contract,
    private readonly currency: string,
  ) {}

  static under(contract: Contract, open: OpenBooks): OpenBooks {
    return async (catalog, nowUs) => {
      const signed = new Signed((await open(catalog, nowUs)) as Installation, contract, catalog.currency);
      await signed.#sign();
      return signed;
    };
  }

  moveTo = (timeUs: number) => this.books.moveTo(timeUs);
  apply = (document: CatalogDocument, atUs: number) => this.books.apply(document, atUs);
  grant = (grant: GrantDocument) => this.books.grant(grant);
  revoke = (id: string) => this.books.revoke(id);
  replay = (document?: CatalogDocument) => this.books.replay(document);
  damage = (statement: string) => this.books.damage(statement);
  read = () => this.books.read();

  request(request: Request): Promise<void> {
    const { threshold } = this.contract;
    const has = threshold && request.kind === "subscribe" && !request.fields.addOn;
    return this.books.request({
      ...request,
      fields: { ...request.fields, ...(has && { invoiceThreshold: threshold }) },
    });
  }

  send(events: readonly object[], lanes: number): Promise<void> {
    const own = events as EventIdentity[];
    const ofMembers = this.contract.members.flatMap(({ id: customer, skips }) =>
      own.filter(({ id }) => Number(id.slice(1)) % 3 !== skips).map((event) => ({ ...event, customer })),
    );
    this.sent.push(...own, ...ofMembers);
    return this.books.send([...own, ...ofMembers], lanes);
  }

  /** Each one-off that has an invoice of its own also gets a credit note. */
  async close(): Promise<void> {
    const invoiceIds = await this.enterOneOffs();
    await this.finalizeAll(({ startUs }, carries) => carries || startUs < microsOf(LAST));
    for (const [index, id] of invoiceIds.entries()) await this.credit(id, { id: `n${index}`, amount: 1 });
  }

  /** Returns the invoices that they have to themselves. */
  async enterOneOffs(): Promise<string[]> {
    const invoiceIds: string[] = [];
    this.moveTo(microsOf(LAST));
    for (const terms of this.contract.oneOffs) {
      const request = oneOffRequestSchema.parse({ ...terms, description: "Work", currency: this.currency });
      const { invoiceId } = await this.books.transact((runtime, tx) => addOneOff(runtime, tx, "acme", request));
      if (request.invoice === "now") invoiceIds.push(invoiceId);
    }
    return invoiceIds;
  }

  async credit(invoiceId: string, terms: object): Promise<void> {
    const request = creditNoteRequestSchema.parse({ ...terms, reason: "Agreed" });
    await this.books.attempt((runtime) => enterCreditNote(runtime, invoiceId, request));
  }

  /** In the order in which they are due. */
  async openPeriods(): Promise<(Open & { carries: boolean })[]> {
    await this.books.run(async () => undefined);
    return this.books.cluster.engine.query(
      `select id, kind, retired, start_at as "startUs", case when due_at_start then start_at else end_at end as "dueUs",
              carried_facts > 0 as carries
       from periods where book = 0 and customer <> 'first' and closed_at is null and (not retired or carried_facts > 0 or owes)
         and (payer is null or kind <> 'cycle' or not invoiced)
       order by "dueUs", start_at, customer, kind, end_at, id`,
    );
  }

  async finalize({ id, dueUs }: Open): Promise<void> {
    this.moveTo(dueUs);
    await this.books.run(({ db, clock }) =>
      db.query("insert into finalize_requests (period_id, requested_at) values ($1, $2)", [
        id,
        formatInstant(clock.nowUs()),
      ]),
    );
  }

  /** Until none is left. `pick` chooses the next of those that are. */
  async finalizeAll(
    counts: (period: Open, carries: boolean) => boolean,
    pick = (open: Open[]) => open[0],
  ): Promise<void> {
    for (let last: Open | undefined; ; ) {
      const next = pick((await this.openPeriods()).filter((period) => counts(period, period.carries)));
      if (next === undefined) return;
      if (next.id === last?.id)
        throw new Error(`The ${next.kind} invoice from ${formatInstant(next.startUs)} does not close`);
      await this.finalize(next);
      last = next;
    }
  }

  async #sign(): Promise<void> {
    const { books, contract, currency } = this;
    await books.run((runtime) => putCustomer(runtime, "acme", {}));
    for (const terms of contract.commitments) {
      const request = commitmentRequestSchema.parse({ ...terms, currency });
      await books.attempt((runtime) => runtime.db.transaction((tx) => addCommitment(runtime, tx, "acme", request)));
    }
    const grant = { id: "own", currency, start: "2000-01-01T00:00:00Z" };
    if (contract.bought)
      await books.grant({
        ...grant,
        customer: "acme",
        amount: contract.bought,
        paid: 8,
        invoice: true,
      } as GrantDocument);
    for (const { id, plan, at, grant: amount } of contract.members) {
      await books.run((runtime) => putCustomer(runtime, id, {}, "acme"));
      await books.transact((runtime, tx) =>
        makeChange(runtime, tx, toSubscribe(id, { plan, start: at, end: MEMBERS_END })),
      );
      if (amount) await books.grant({ ...grant, customer: id, amount });
    }
  }
}

/** The law, where both sides of it have commitments, members, one-offs, credit notes and a threshold. */
export function underContract({ name, cases, check }: Law): Law {
  const fitted = cases.map((drawn: { story: Story }) => ({ ...drawn, story: fitForContracts(drawn.story) }));
  return law(
    `${name}, under a contract`,
    fc.record({ drawn: fitted, contract: contracts }),
    (open, { drawn, contract }) => {
      const signed = Signed.under(contract, open);
      return check(signed, drawn as never, signed);
    },
  );
}

import { grouped } from "../values/index.js";
import type { BookedInvoice, BookedLine, Books } from "./books.js";

export const PART_KINDS = [
  "usage",
  "flat",
  "fee",
  "minimum",
  "discount",
  "credit",
  "boughtCredit",
  "oneOff",
  "trueUp",
  "adjustment",
  "creditNote",
] as const;

/** What some revenue is for. The journal's entries add these up. */
export interface RevenuePart {
  readonly kind: (typeof PART_KINDS)[number];
  readonly plan: string | null;
  /** Of usage and of a flat price. */
  readonly charge: string | null;
  readonly meter: string | null;
  /** In an account tree: the member whose lines they are. */
  readonly member: string | null;
  /** The invoice that has its lines, which for an adjustment or a tree's member is not the entry's. */
  readonly shownOn: string | null;
}

export type PartOf = (line: BookedLine, charge: string | null) => RevenuePart;

export function partKey(part: RevenuePart | undefined): string {
  return part ? [part.kind, part.plan, part.charge, part.meter, part.member, part.shownOn].join("\0") : "";
}

/** Of what has no line of its own, or is a whole invoice. */
export function partOn(kind: RevenuePart["kind"], on: Partial<RevenuePart> | undefined): RevenuePart {
  return {
    kind,
    plan: on?.plan ?? null,
    charge: null,
    meter: null,
    member: on?.member ?? null,
    shownOn: on?.shownOn ?? null,
  };
}

/** A credit note has no plan of its own, and belongs to that of the invoice that it is against. */
export function noteOn(id: string, invoices: ReadonlyMap<string, BookedInvoice>): RevenuePart {
  const plan = invoices.get(invoices.get(id)?.against ?? id)?.plan;
  return partOn("creditNote", { plan, shownOn: id });
}

/** A line belongs to the add-on that has its charge, or else to the plan that was in force as its time ended. */
export function partFinder({ customer: payer, invoices, sections, plans }: Books): PartOf {
  const plansOf = grouped(plans, ({ customer }) => customer);
  const hosts = sections.length === 0 ? [] : invoices.filter(({ kind }) => kind === "cycle");
  const membersOn = new Map(hosts.map((host) => [host, new Set(host.lines.map(({ customer }) => customer))]));
  const hostIds = new Map(
    sections.map(({ id, span, lines }) => {
      const member = lines[0]?.customer;
      return [id, hosts.find((host) => host.span.toUs >= span.toUs && membersOn.get(host)?.has(member))?.id ?? null];
    }),
  );
  return ({ kind, meter, customer = payer, span, plan, invoice }, charge) => {
    const held = (plansOf.get(customer) ?? []).filter(({ fromUs, toUs }) => fromUs < span.toUs && span.fromUs < toUs);
    const owner =
      held.findLast(({ addOnCharges }) => charge !== null && addOnCharges?.has(charge)) ??
      held.findLast(({ addOnCharges }) => addOnCharges === undefined);
    const on = {
      plan: owner?.plan ?? plan,
      member: customer === payer ? null : customer,
      shownOn: hostIds.has(invoice) ? (hostIds.get(invoice) ?? null) : invoice,
    };
    if (kind === "usage") return { ...on, kind: meter === null ? "flat" : "usage", charge, meter };
    return partOn(kind as RevenuePart["kind"], on);
  };
}

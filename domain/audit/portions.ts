import type { Group } from "../facts/index.js";
import type { Where } from "../metering/index.js";
import { byKey, compareText, grouped } from "../values/index.js";
import { type Cell, selects } from "./costs.js";
import { type Exact, least, positive, shareOut, sum } from "./exact.js";

/** The groups of a cell that the same grants pay for, and that have the same discounts. */
export interface Portion extends Pick<Cell, "charge" | "span"> {
  readonly kind: string;
  readonly groups: readonly Group[];
  readonly usage: Exact;
  readonly payable: Exact;
}

/** Which of the filters select the group. */
export function kindOf(wheres: readonly Where[], group: Group): string {
  return wheres.flatMap((where, index) => (selects(where, group) ? index : [])).join();
}

const nameOf = (group: Group): string => JSON.stringify(Object.entries(group).sort(byKey));

/** They share what grants may pay of the cell by their cost after discounts. In order of their first group's name. */
export function portionsOf({ charge, span, payable, groups }: Cell, wheres: readonly Where[]): Portion[] {
  const ordered = groups.toSorted((a, b) => compareText(nameOf(a.group), nameOf(b.group)));
  const kinds = [...grouped(ordered, ({ group }) => kindOf(wheres, group))];
  const nets = kinds.map(([, own]) => positive(sum(own.map(({ net }) => net))));
  const shares = kinds.length === 1 ? [payable] : shareOut(payable, nets);
  return kinds
    .map(([kind, own], index) => {
      const usage = sum(own.map((each) => each.usage));
      const names = own.map(({ group }) => group);
      return { charge, span, kind, groups: names, usage, payable: least(shares[index] as Exact, usage) };
    })
    .filter((portion) => portion.payable.gt(0));
}

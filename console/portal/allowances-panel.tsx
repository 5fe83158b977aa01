import type { JSX } from "preact";
import { decimal, formatDecimal } from "../../domain/values/decimal.js";
import type { ChargeUsage } from "../api/answers.js";
import { useQuery } from "../api/use-query.js";
import { quantity } from "../format/numbers.js";
import { pairs } from "../format/words.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { chargeName, REFRESH_MS, type SummaryProps } from "./summary.js";

export function AllowancesPanel({ summary }: SummaryProps): JSX.Element | null {
  const query = useQuery("/customers/{id}/usage", { path: { id: summary.id } }, REFRESH_MS);
  const nowMs = Date.parse(summary.forecast?.asOf ?? "");
  const isInForce = ({ from, to }: ChargeUsage): boolean =>
    !from || !to || (Date.parse(from) <= nowMs && nowMs < Date.parse(to));
  const charges = (query.data?.data[0]?.charges ?? []).filter((each) => Number(each.allowance) > 0 && isInForce(each));
  if (!query.error && charges.length === 0) return null;
  return (
    <Panel title="Included in your plan">
      <Loaded query={query}>
        {() =>
          charges.map(({ charge, group, quantity: own, allowance, allowanceTaken = "0" }) => {
            const name = [chargeName(summary, charge), pairs(group)].filter(Boolean).join(", ");
            const [used, included] = [decimal(allowanceTaken) + decimal(own), decimal(allowance ?? "0")];
            const write = (value: bigint): string => quantity(formatDecimal(value));
            return (
              <div class="entry" key={name}>
                <p>
                  <strong>{name}</strong> {write(used)} of {write(included)} used,{" "}
                  {used > included ? `${write(used - included)} over` : `${write(included - used)} left`}
                </p>
                <progress
                  class={used > included ? "wide over" : "wide"}
                  aria-label={`Allowance of ${name} used`}
                  max={100}
                  value={Number((used * 100n) / included)}
                />
              </div>
            );
          })
        }
      </Loaded>
    </Panel>
  );
}

import { isSection, type Period } from "../../domain/accounts/index.js";
import type { Settlement } from "../../domain/contracts/index.js";
import { billedFactCount } from "../../domain/invoicing/index.js";
import { formatDecimal, formatInstant, invariant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows, upsertRows } from "../../infra/db/rows.js";
import { readHosts } from "./dealings.js";

/** For periods that have just closed. A recovery names no host, since it has written the members' sections back. */
export async function recordSettlements(
  tx: Sql,
  closed: ReadonlyMap<Period, Settlement>,
  hostId: string | undefined,
): Promise<void> {
  const pots = [...closed].flatMap(([period, { potsByPeriod, reachUs }]) =>
    [...potsByPeriod].flatMap(([id, own]) => own.map((pot) => ({ ...pot, id, period, reachUs }))),
  );
  await insertRows(tx, "pots", pots, {
    payer: ["text", ({ period }) => period.payer ?? period.account.customer],
    period_id: ["uuid", ({ id }) => id],
    start_at: ["timestamptz", ({ period }) => (period.payer === null ? formatInstant(period.startUs) : null)],
    reach_at: ["timestamptz", ({ reachUs }) => formatInstant(reachUs)],
    from_at: ["timestamptz", ({ fromUs }) => formatInstant(fromUs)],
    commitment: ["text", ({ commitment }) => commitment],
    grants: ["jsonb", ({ grants }) => JSON.stringify(grants)],
    amount: ["numeric", ({ amount }) => formatDecimal(amount)],
  });
  const rows = [...closed].flatMap(([period, { settled, reachUs }]) =>
    settled.map((row) => ({ ...row, period, reachUs })),
  );
  await insertRows(tx, "settled", rows, {
    customer: ["text", ({ period }) => period.account.customer],
    period_id: ["uuid", ({ period }) => period.id],
    kind: ["text", ({ kind }) => kind],
    subject: ["text", ({ subject }) => subject],
    start_at: ["timestamptz", ({ period }) => (period.payer === null ? formatInstant(period.startUs) : null)],
    reach_at: ["timestamptz", ({ reachUs }) => formatInstant(reachUs)],
    amount: ["numeric", ({ amount }) => formatDecimal(amount)],
  });

  const sections = [...closed].filter(([period]) => isSection(period));
  const restored = await readHosts(tx, hostId ? [] : sections.map(([{ id }]) => id));
  const hostOf = ({ id }: Period): string => {
    const host = hostId ?? restored.get(id);
    invariant(host, "a member's period closes for an invoice of its payer");
    return host;
  };
  await upsertRows(
    tx,
    "sections",
    sections,
    { period_id: ["uuid", ([period]) => period.id] },
    {
      host_id: ["uuid", ([period]) => hostOf(period)],
      customer: ["text", ([period]) => period.account.customer],
      total: ["numeric", ([, { total }]) => formatDecimal(total)],
      corrections: [
        "json",
        ([, own]) => JSON.stringify([...own.corrections].map(([id, by]) => [id, formatDecimal(by)])),
      ],
      corrected_pots: [
        "json",
        ([, own]) =>
          JSON.stringify([...own.correctedPots], (_, value) =>
            typeof value === "bigint" ? formatDecimal(value) : value,
          ),
      ],
      fact_count: ["bigint", ([period]) => billedFactCount(period)],
    },
  );
}

import { grouped, SECOND_US } from "../../domain/values/index.js";
import { historyIn, type RowScope, type RowSpan } from "../history/index.js";
import { publishLedger } from "../ledger/index.js";
import type { Facilities, Needs } from "../needs.js";
import { type Claim, NEXT_GENERATION, onMonths, refuseWhileMigrating, Superseded, step } from "./manifest.js";

const READERS_WAIT_US = 60 * SECOND_US;
const POLL_MS = 20;

type CutSpan = RowSpan & Omit<RowScope, "spans"> & { readonly cut: number };

/** Takes out of history what the files have of these months, which are `leaving`. */
export async function dropMonths(runtime: Facilities, claims: readonly Claim[]): Promise<void> {
  // A database that is restored must learn of the files.
  await publishLedger(runtime);
  await outlastReaders(runtime);
  await step(runtime.db, claims, async (tx) => {
    await refuseWhileMigrating(tx);
    const spans = await onMonths<CutSpan>(
      tx,
      claims,
      (
        own,
      ) => `update archived_months m set state = 'archived', ${NEXT_GENERATION} from archive_cuts c where ${own} and c.id = cut_id
        returning customer, month as "fromUs", until_at as "toUs", revision, c.id as cut,
          to_json(offsets) as offsets, to_json(sequences) as sequences`,
    );
    for (const own of grouped(spans, ({ cut, fromUs }) => `${cut} ${fromUs}`).values()) {
      const { offsets, sequences } = own[0] as CutSpan;
      await historyIn(tx).rows.drop({ spans: own, offsets, sequences });
    }
  });
}

/**
 * The transactions that have read any of the environment's tables, other than a vacuum. One that has its snapshot and
 * has read no table yet may be about to.
 */
const READERS = `with held as materialized (
    select pid, virtualtransaction as id, n.nspname from pg_locks l
    left join pg_class c on c.oid = l.relation left join pg_namespace n on n.oid = c.relnamespace)
  select id from held join pg_stat_activity using (pid)
  where datname = current_database() and usesysid is not null and pid <> pg_backend_pid() group by id
  having bool_or(nspname = current_schema()) or bool_or(backend_xmin is not null) and count(nspname) = 0`;

/** A transaction that began before the months were marked takes their rows for present. */
async function outlastReaders({ db, clock }: Needs<"clock" | "db">): Promise<void> {
  const deadlineUs = clock.nowUs() + READERS_WAIT_US;
  const running = async (): Promise<string[]> => (await db.query<{ id: string }>(READERS)).map(({ id }) => id);
  const earlier = new Set(await running());
  while ((await running()).some((id) => earlier.has(id))) {
    if (clock.nowUs() > deadlineUs) throw new Superseded();
    await clock.sleep(POLL_MS);
  }
}

import type { Runtime } from "./runtime.js";

/** The sources that have a partition which is not being read. One that has left the catalog no longer counts. */
export async function stoppedSources({ db, catalogs }: Runtime): Promise<string[]> {
  const rows = await db.query<{ source: string; topic: string }>(
    "select distinct source, topic from source_positions where stopped order by source",
  );
  if (rows.length === 0) return [];
  const sources = (await catalogs.load(db)).current?.catalog.spec.sources ?? {};
  return rows.filter(({ source, topic }) => sources[source]?.topic === topic).map(({ source }) => source);
}

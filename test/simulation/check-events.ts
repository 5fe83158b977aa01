import type { Audit } from "./audit.js";
import { eventOf } from "./model-books.js";

/** Every record has one verdict, which is found by its partition and offset, and is the model's. */
export function checkEvents({ history, records, books, model, findings }: Audit): void {
  findings.same("The number of raw events", books.verdicts.length, records.length);
  const voided = new Set(
    history.jobs
      .flatMap(({ request, promotedByUs }) => (promotedByUs ? (request.voids ?? []) : []))
      .map(({ id }) => id),
  );
  // Which of an event's copies counts depends on the order among lanes, so an event's verdicts are compared as a whole.
  const byEvent = new Map<string, { actual: string[]; expected: string[] }>();
  for (const [index, record] of records.entries()) {
    const place = `${record.partition}:${record.offset}`;
    const name = eventOf(record)?.id ?? place;
    const verdict = books.verdicts.find(
      ({ partition, offset }) => partition === record.partition && offset === record.offset,
    );
    findings.expect(
      (verdict?.status === "rated") === (verdict?.reason === null),
      `Record ${place} has a reason only if it is not rated`,
    );
    const { actual, expected } = byEvent.get(name) ?? { actual: [], expected: [] };
    const counts = ["rated", "unrated"].includes(model.verdicts[index]);
    actual.push(verdict?.reason === "voided" ? "voided" : (verdict?.status ?? "missing"));
    expected.push(counts && voided.has(name) ? "voided" : model.verdicts[index]);
    byEvent.set(name, { actual, expected });
  }
  for (const [name, { actual, expected }] of byEvent)
    findings.same(`The verdicts of ${name}`, actual.sort(), expected.sort());
}

import { stat } from "node:fs/promises";
import { type Command, InvalidArgumentError } from "commander";
import { type Catalog, numberNames, propertyNames } from "../domain/catalog/catalog.js";
import type { UsageEvent } from "../domain/events/event.js";
import { parseEvent } from "../domain/events/parse-event.js";
import { Rejection } from "../domain/events/verdict.js";
import { readEvents } from "../infra/files/read-events.js";
import { printable, progressBar } from "./output.js";

export interface FileOptions {
  readonly customer?: string;
  readonly type?: string;
  readonly map?: ReadonlyMap<string, string>;
}

export interface UsageRow {
  readonly file: string;
  readonly line: number;
  readonly event: UsageEvent | Rejection;
}

export function withFileOptions(command: Command): Command {
  return command
    .option("--customer <name>", "the customer of rows that name none")
    .option("--type <name>", "the event type of rows that name none")
    .option("--map <field=column>", "read a field or property from this column; may be repeated", addMapping);
}

function addMapping(text: string, map: ReadonlyMap<string, string> = new Map()): ReadonlyMap<string, string> {
  const [, field, column] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (field === undefined || column === undefined) throw new InvalidArgumentError("Write it as FIELD=COLUMN.");
  return new Map([...map, [field.trim(), column.trim()]]);
}

/** The files' rows in batches, each checked as an event that arrives now, behind a progress bar. */
export async function* readUsageFiles(
  files: readonly string[],
  { customer, type, map }: FileOptions,
  catalog: Catalog | undefined,
  nowUs: number,
): AsyncGenerator<UsageRow[]> {
  // A file that cannot be read is reported by its reader.
  const sizes = await Promise.all(
    files.map((file) =>
      stat(file).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  const progress = progressBar(
    "Reading",
    sizes.reduce((total, size) => total + size, 0),
  );
  let doneBytes = 0;
  function onBytes(count: number): void {
    doneBytes += count;
    progress.update(doneBytes);
  }
  const options = {
    customer,
    type,
    map,
    properties: catalog && propertyNames(catalog),
    numbers: catalog && numberNames(catalog),
    onBytes,
  };
  try {
    for (const file of files) {
      for await (const rows of readEvents(file, options)) {
        yield rows.map(({ line, value }) => ({
          file,
          line,
          event: value instanceof Rejection ? value : parseEvent(value, nowUs),
        }));
      }
    }
  } finally {
    progress.stop();
  }
}

/** On standard error, one line each, as they are found. */
export function reportRejected({ file, line }: UsageRow, { code, message }: Rejection): void {
  process.stderr.write(`${printable(`${file}:${line}: rejected (${code}): ${message}`)}\n`);
}

import { excerpt } from "../../../domain/events/index.js";
import type { DayOrder } from "../date-spelling.js";
import { fileFault } from "../file-fault.js";

export interface InvoiceFileOptions {
  readonly sheet?: string;
  /** Field → the column that holds it. */
  readonly map?: ReadonlyMap<string, string>;
  readonly dayOrder?: DayOrder;
  onNotice?(text: string): void;
}

/** The headings that give each field, the best first. */
const HEADINGS = {
  customer: ["customer", "customer id", "external customer id"],
  period_start: ["period start", "period start utc", "billing period start", "period", "month"],
  period_end: ["period end", "period end utc", "billing period end"],
  total: ["total excluding tax", "total", "invoice total"],
  currency: ["currency"],
  invoice: ["invoice", "invoice number", "number", "invoice id"],
  status: ["status"],
  line: ["line", "line item", "description", "item"],
  charge: ["charge"],
  quantity: ["quantity"],
  amount: ["amount", "line amount"],
} as const;

type Field = keyof typeof HEADINGS;
export type InvoiceColumns = Partial<Record<Field, number>> & Record<"customer" | "period_start", number>;

const FIELDS = Object.keys(HEADINGS) as Field[];

/** The names by which the header is told from a title. */
export function headerHints({ map }: InvoiceFileOptions): Map<string, string> {
  const spelt = Object.values(HEADINGS)
    .flat()
    .flatMap((heading) => [" ", "_", "-", ""].map((gap) => heading.replaceAll(" ", gap)));
  return new Map([...spelt, ...(map?.values() ?? [])].map((name) => [name, name]));
}

export function invoiceColumns(names: readonly string[], { map = new Map() }: InvoiceFileOptions): InvoiceColumns {
  const listed = `The columns are ${names.filter(Boolean).slice(0, 60).map(excerpt).join(", ")}`;
  const columns: Partial<Record<Field, number>> = {};
  function find(heading: string): number | undefined {
    const [first, rival] = [...names.keys()].filter((column) => bare(names[column] as string) === bare(heading));
    if (rival === undefined) return first;
    throw fileFault("duplicateColumn", `Two columns are named ${excerpt(names[rival])}. Rename one`);
  }
  for (const [target, heading] of map) {
    const field = FIELDS.find((each) => bare(each) === bare(target));
    if (!field)
      throw fileFault("unknownColumn", `--map names the field ${target}. The fields are ${FIELDS.join(", ")}`);
    columns[field] = find(heading);
    if (columns[field] !== undefined) continue;
    throw fileFault("unknownColumn", `--map ${target}=${heading} names a column that is not there. ${listed}`);
  }
  const mapped = new Set(Object.values(columns));
  for (const field of FIELDS) {
    for (const heading of HEADINGS[field]) {
      const column = columns[field] ?? find(heading);
      if (!mapped.has(column as number)) columns[field] = column;
    }
  }
  for (const field of ["customer", "period_start", "total"] as const) {
    if (columns[field] !== undefined || (field === "total" && columns.amount !== undefined)) continue;
    throw fileFault("missingColumn", `There is no ${field} column. Give --map ${field}=COLUMN. ${listed}`);
  }
  return columns as InvoiceColumns;
}

/** Letter case, spaces and punctuation make no difference. */
function bare(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || name;
}

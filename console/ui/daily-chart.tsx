import type { JSX } from "preact";
import { date, dayOfYear } from "../format/times.js";
import { BarChart, type Series } from "./bar-chart.js";
import { type Column, Table } from "./table.js";

interface DailyChartProps {
  readonly label: string;
  readonly days: readonly string[];
  readonly series: readonly Series[];
  readonly write: (value: string) => string;
}

/** The table gives a keyboard and a screen reader what the tooltips give a mouse. */
export function DailyChart({ label, days, series, write }: DailyChartProps): JSX.Element {
  const columns: Column<[number, string]>[] = [
    { head: "Day", cell: ([, day]) => date(day) },
    ...series.map(
      ({ name, values }): Column<[number, string]> => ({
        head: name,
        kind: "figure",
        cell: ([index]) => write(values[index] ?? "0"),
      }),
    ),
  ];
  return (
    <>
      <BarChart label={label} categories={days.map(dayOfYear)} series={series} write={write} stacked />
      <details>
        <summary>Show as a table</summary>
        <Table label={label} columns={columns} rows={[...days.entries()].reverse()} keyOf={([, day]) => day} />
      </details>
    </>
  );
}

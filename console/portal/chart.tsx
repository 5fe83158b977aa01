import type { JSX } from "preact";
import { BarChart, type Series } from "../ui/bar-chart.js";
import { type Column, Table } from "../ui/table.js";

interface ChartProps {
  readonly label: string;
  readonly times: readonly string[];
  readonly series: readonly Series[];
  readonly write: (value: string) => string;
  readonly stacked?: boolean;
}

/** With a table of the times that have a figure, for a keyboard and a screen reader. */
export function Chart({ times, ...chart }: ChartProps): JSX.Element {
  const { label, series, write } = chart;
  const figures = series.map(({ name, values }): Column<number> => {
    return { head: name, kind: "figure", cell: (index) => write(values[index] ?? "0") };
  });
  const rows = [...times.keys()].filter((index) => series.some(({ values }) => Number(values[index]) !== 0));
  return (
    <>
      <BarChart {...chart} categories={times} />
      <details>
        <summary>Show as a table</summary>
        <Table
          label={label}
          columns={[{ head: "When", cell: (index) => times[index] }, ...figures]}
          rows={rows}
          keyOf={String}
        />
      </details>
    </>
  );
}

import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

Chart.register(BarController, BarElement, CategoryScale, Legend, LinearScale, Tooltip);

export interface Series {
  readonly name: string;
  /** Decimal strings. Only a bar's length is a float: its tooltip is written from the string. */
  readonly values: readonly string[];
  readonly muted?: boolean;
}

interface BarChartProps {
  readonly label: string;
  /** An array is a label of several lines. */
  readonly categories: readonly (string | string[])[];
  readonly series: readonly Series[];
  readonly write: (value: string) => string;
  readonly stacked?: boolean;
}

const COLOURS = ["#1f5a8c", "#4f9cc9", "#2f8f7f", "#e0a63c", "#8a6fb5", "#c9694f", "#7d9a45", "#b85c8a"];
const MUTED = "#b4bfcb";
const RULE = "#e9edf1";
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

export function BarChart({ label, categories, series, write, stacked = false }: BarChartProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"bar"> | null>(null);

  useEffect(() => {
    const { fontFamily, color } = getComputedStyle(canvas.current as HTMLCanvasElement);
    Chart.defaults.font.family = fontFamily;
    Chart.defaults.color = color;
    chart.current = new Chart(canvas.current as HTMLCanvasElement, { type: "bar", data: { datasets: [] } });
    return () => chart.current?.destroy();
  }, []);

  useEffect(() => {
    const drawn = chart.current as Chart<"bar">;
    const coloured = series.filter(({ muted }) => !muted);
    // A dataset that is kept stays hidden, if the user hid it.
    const kept = new Map(drawn.data.datasets.map((dataset) => [dataset.label, dataset]));
    drawn.data.labels = [...categories];
    drawn.data.datasets = series.map((one) =>
      Object.assign(kept.get(one.name) ?? {}, {
        label: one.name,
        data: one.values.map(Number),
        backgroundColor: one.muted ? MUTED : COLOURS[coloured.indexOf(one) % COLOURS.length],
        maxBarThickness: 64,
      }),
    );
    drawn.options = {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
        y: {
          stacked,
          border: { display: false },
          grid: { color: RULE },
          ticks: { maxTicksLimit: 6, callback: (value) => COMPACT.format(Number(value)) },
        },
      },
      plugins: {
        legend: {
          display: series.length > 1,
          position: "bottom",
          align: "start",
          labels: { boxWidth: 10, boxHeight: 10 },
        },
        tooltip: {
          callbacks: {
            label: ({ dataset, datasetIndex, dataIndex }) =>
              ` ${dataset.label}: ${write(series[datasetIndex]?.values[dataIndex] ?? "0")}`,
          },
        },
      },
    };
    drawn.update();
  });

  return (
    <div class="chart" role="img" aria-label={label}>
      <canvas ref={canvas} />
    </div>
  );
}

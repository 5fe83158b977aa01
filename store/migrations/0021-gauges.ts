export const gauges: readonly string[] = [];

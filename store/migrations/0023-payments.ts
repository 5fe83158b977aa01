export const payments: readonly string[] = [];

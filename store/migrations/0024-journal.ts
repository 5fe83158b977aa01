export const journal: readonly string[] = [];

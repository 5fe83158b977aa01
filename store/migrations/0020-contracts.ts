export const contracts: readonly string[] = [];

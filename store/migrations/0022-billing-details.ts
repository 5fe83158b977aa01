export const billingDetails: readonly string[] = [];

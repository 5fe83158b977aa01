/** A credit note's tax depends on the customer's credit notes before it. */
export const billingDetails: readonly string[] = ["create index on invoices (customer, number)"];

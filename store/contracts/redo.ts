import type { Account } from "../../domain/accounts/index.js";
import { type Item, placeItem } from "../../domain/contracts/index.js";
import { changeAccounts } from "../accounts/index.js";
import type { Needs } from "../needs.js";
import { findItem } from "./item-rows.js";

/** Gives items that were written back their invoices. */
export async function redoItems(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  names: readonly Pick<Item, "customer" | "kind" | "id">[],
): Promise<void> {
  for (const name of names) {
    await runtime.db.transaction((tx) =>
      changeAccounts(runtime, tx, { customers: [name.customer] }, async (journal, accounts) => {
        placeItem(journal, accounts.get(name.customer) as Account, (await findItem(tx, name)) as Item);
      }),
    );
  }
}

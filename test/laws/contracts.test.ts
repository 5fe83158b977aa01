import { test } from "vitest";
import { describeOnStack } from "../support/stack.js";
import { amendEarlier } from "./amend.js";
import { balance, thresholdSum } from "./balance.js";
import { crossCheck } from "./cross-check.js";
import { SCALE, TIMEOUT_MS, uphold } from "./law.js";
import { onPostgres } from "./on-postgres.js";
import { order } from "./order.js";
import { preview } from "./preview.js";
import { replayNamed, replayPlain } from "./replay.js";
import { underContract } from "./signed.js";
import { splitEqual } from "./split.js";

describeOnStack("contracts, through the services and the database", () => {
  const open = onPostgres();
  for (const law of [balance, thresholdSum, preview, underContract(order)])
    test(law.name, () => uphold(law, open, 1), TIMEOUT_MS);
  for (const law of [splitEqual, amendEarlier, replayPlain, replayNamed, crossCheck].map(underContract))
    test.runIf(SCALE > 1)(law.name, () => uphold(law, open, 1), TIMEOUT_MS);
});

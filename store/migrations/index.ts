import type { Migrations } from "../../infra/db/migrate.js";
import { rating } from "./0001-rating.js";
import { sinks } from "./0002-sinks.js";
import { replay } from "./0003-replay.js";
import { sources } from "./0004-sources.js";
import { api } from "./0005-api.js";
import { invoicing } from "./0006-invoicing.js";
import { leases } from "./0007-leases.js";
import { values } from "./0008-values.js";
import { recovery } from "./0009-recovery.js";

export const MIGRATIONS: Migrations = {
  "0001-rating": rating,
  "0002-sinks": sinks,
  "0003-replay": replay,
  "0004-sources": sources,
  "0005-api": api,
  "0006-invoicing": invoicing,
  "0007-leases": leases,
  "0008-values": values,
  "0009-recovery": recovery,
};

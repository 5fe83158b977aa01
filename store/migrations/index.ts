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
import { cycles } from "./0010-cycles.js";
import { positions } from "./0011-positions.js";
import { ledger } from "./0012-ledger.js";
import { intake } from "./0013-intake.js";
import { notices } from "./0014-notices.js";
import { primaryKeys } from "./0015-primary-keys.js";
import { growth } from "./0016-growth.js";
import { budgets } from "./0017-budgets.js";
import { prices } from "./0018-prices.js";
import { wallets } from "./0019-wallets.js";
import { contracts } from "./0020-contracts.js";
import { gauges } from "./0021-gauges.js";
import { billingDetails } from "./0022-billing-details.js";
import { payments } from "./0023-payments.js";
import { journal } from "./0024-journal.js";
import { blocks } from "./0025-blocks.js";
import { portal } from "./0026-portal.js";
import { search } from "./0027-search.js";
import { finance } from "./0028-finance.js";
import { clickhouse } from "./0029-clickhouse.js";
import { archive } from "./0030-archive.js";
import { erasure } from "./0031-erasure.js";

export { sequenceBlock } from "./0002-sinks.js";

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
  "0010-cycles": cycles,
  "0011-positions": positions,
  "0012-ledger": ledger,
  "0013-intake": intake,
  "0014-notices": notices,
  "0015-primary-keys": primaryKeys,
  "0016-growth": growth,
  "0017-budgets": budgets,
  "0018-prices": prices,
  "0019-wallets": wallets,
  "0020-contracts": contracts,
  "0021-gauges": gauges,
  "0022-billing-details": billingDetails,
  "0023-payments": payments,
  "0024-journal": journal,
  "0025-blocks": blocks,
  "0026-portal": portal,
  "0027-search": search,
  "0028-finance": finance,
  "0029-clickhouse": clickhouse,
  "0030-archive": archive,
  "0031-erasure": erasure,
};

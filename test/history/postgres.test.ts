import { describe } from "vitest";
import { postgresHistory } from "../../store/history/postgres/postgres-history.js";
import { stackEnv } from "../support/meterline.js";
import { historyContract } from "./history-contract.js";

describe("history in Postgres", () => historyContract({ backEnd: postgresHistory, env: stackEnv() }));

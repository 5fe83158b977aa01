import { once } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { createLogger } from "../../infra/logger.js";
import { handoverThrough } from "../handover/index.js";
import { openRuntime } from "../runtime/index.js";
import type { ThreadData } from "./role-thread.js";
import { startGuardedRoles } from "./roles.js";

const { config, roles, port }: ThreadData = workerData;
const parent = parentPort as MessagePort;

const runtime = await openRuntime(config, createLogger(config.logLevel ?? "info"));
const running = await startGuardedRoles(runtime, roles, port && handoverThrough(port, runtime.clock));
parent.postMessage("started");
await once(parent, "message");
await running.stop();
await runtime.close();
parent.postMessage("stopped");

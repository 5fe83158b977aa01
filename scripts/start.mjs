// `npm start`: runs the example with its console. With --kafka it runs on real Kafka and Postgres.
import { fileURLToPath } from "node:url";

process.argv.splice(2, 0, fileURLToPath(new URL("demo/main.ts", import.meta.url)));
await import("./run.mjs");

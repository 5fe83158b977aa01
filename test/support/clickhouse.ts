import { afterAll, beforeAll } from "vitest";
import { type LocalClickHouse, startClickHouse } from "../../scripts/stack/index.js";

/** An engine for the suite in which this is called. */
export function useClickHouse(): () => LocalClickHouse {
  let server: LocalClickHouse;
  beforeAll(async () => {
    server = await startClickHouse();
  });
  afterAll(() => server?.stop());
  return () => server;
}

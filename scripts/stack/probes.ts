import pg from "pg";
import { Connection, REQUEST_TIMEOUT_MS } from "../../infra/log/kafka/connection/connection.js";
import { METADATA } from "../../infra/log/kafka/protocol/apis.js";

const TIMEOUT_MS = 10_000;

/** Whether the broker at `address` answers and has joined its cluster. */
export async function kafkaAnswers(address: string): Promise<boolean> {
  const untilMs = performance.now() + TIMEOUT_MS;
  for (;;) {
    const askedMs = performance.now();
    if (await listsItself(address)) return true;
    // A broker on a busy machine may miss one timeout. One that is away fails at once.
    if (performance.now() - askedMs < REQUEST_TIMEOUT_MS / 2 || performance.now() > untilMs) return false;
  }
}

async function listsItself(address: string): Promise<boolean> {
  const connection = new Connection(address, { brokers: [address] });
  try {
    const { brokers } = await connection.send(METADATA, { topics: [] });
    return brokers.some(({ host, port }) => `${host}:${port}` === address);
  } catch {
    return false;
  } finally {
    connection.drop(undefined);
  }
}

export async function postgresAnswers(url: string): Promise<boolean> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: TIMEOUT_MS });
  try {
    await client.connect();
    return true;
  } catch {
    return false;
  } finally {
    await client.end();
  }
}

export function registryAnswers(url: string): Promise<boolean> {
  return urlAnswers(`${url}/subjects`);
}

export async function urlAnswers(url: string): Promise<boolean> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

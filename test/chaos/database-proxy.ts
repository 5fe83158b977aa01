import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A connection at the moment when its client has sent something that was waited for. */
export interface Interception {
  readonly request: Buffer;
  /** Passes these bytes on to the server. */
  forward(bytes: Buffer): void;
  /** Closes the client's side. The server finishes what it was sent. */
  cut(): void;
  /** Passes nothing more in either direction, and leaves the client's side open whatever the server does. */
  silence(): void;
}

export type DatabaseProxy = Awaited<ReturnType<typeof startDatabaseProxy>>;

/** A proxy on loopback in front of Postgres, which can act on a connection at a chosen point of the protocol. */
export async function startDatabaseProxy(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  const traps = new Set<{ text: string; act(interception: Interception): void }>();

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    let silent = false;
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    }
    client.on("close", () => silent || upstream.end());
    upstream.on("close", () => silent || client.end());
    upstream.on("data", (answer) => silent || client.destroyed || client.write(answer));
    client.on("data", (request: Buffer) => {
      if (silent) return;
      const trap = [...traps].find(({ text }) => request.includes(text));
      if (trap === undefined) return void upstream.write(request);
      traps.delete(trap);
      trap.act({
        request,
        forward: (bytes) => void upstream.write(bytes),
        cut: () => void client.destroy(),
        silence() {
          silent = true;
        },
      });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url: url.href,
    /** Hands the next request that holds this text to `act`, in place of the server. False if none comes in time. */
    intercept(text: string, act: (interception: Interception) => void, timeoutMs = 60_000): Promise<boolean> {
      return new Promise((resolve) => {
        const timer = setTimeout(() => resolve(!traps.delete(trap)), timeoutMs).unref();
        const trap = {
          text,
          act(interception: Interception) {
            clearTimeout(timer);
            act(interception);
            resolve(true);
          },
        };
        traps.add(trap);
      });
    },
    async stop(): Promise<void> {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}

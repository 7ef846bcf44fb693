import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP relay on loopback in front of a test's own server, which can go silent as a failed router does. */
export async function startLink(serverUrl: string) {
  const sockets = new Set<Socket>();
  let cut = false;
  let tear = false;
  const keep = (socket: Socket) => {
    sockets.add(socket);
    return socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
  };
  const server = createServer({ noDelay: true }, (client) => {
    keep(client);
    if (cut) return;
    const upstream = keep(connect({ host: '127.0.0.1', port: Number(new URL(serverUrl).port), noDelay: true }));
    client.on('data', (chunk) => {
      if (!tear || chunk.length < 20_000) return;
      tear = false;
      for (const socket of [client, upstream]) silenced.add(socket.pause());
      upstream.write(chunk.subarray(0, 15_000));
    });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      from.on('data', (chunk) => silenced.has(from) || to.write(chunk));
      from.on('close', () => silenced.has(from) || to.destroy());
    }
  });
  const silenced = new WeakSet<Socket>();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(serverUrl);
  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    /** The open connections stay open, and never carry another byte. */
    silence() {
      for (const socket of sockets) silenced.add(socket.pause());
    },
    /** The next large piece that a client sends gets through only in part, and nothing after it. */
    tearNext() {
      tear = true;
    },
    /** New connections are silent too, until `restore`. */
    cut() {
      cut = true;
      this.silence();
    },
    restore() {
      cut = false;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

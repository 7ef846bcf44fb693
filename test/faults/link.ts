import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP relay on loopback in front of a test's own server, which can go silent as a failed router does. */
export async function startLink(serverUrl: string) {
  const sockets = new Set<Socket>();
  let cut = false;
  const keep = (socket: Socket) => {
    sockets.add(socket);
    return socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
  };
  const server = createServer({ noDelay: true }, (client) => {
    keep(client);
    if (cut) return;
    const upstream = keep(connect({ host: '127.0.0.1', port: Number(new URL(serverUrl).port), noDelay: true }));
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      from.pipe(to);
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
      for (const socket of sockets) silenced.add(socket.unpipe().pause());
    },
    /** New connections are silent too, until `mend`. */
    cut() {
      cut = true;
      this.silence();
    },
    mend() {
      cut = false;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

import type { Server } from 'node:http';
import type { Server as TcpServer } from 'node:net';
import { promisify } from 'node:util';
import { pause } from '../../../shared/runtime/time.js';

const BACKLOG_DEADLINE_MS = 500;
const IDLE_GRACE_MS = 1000;
const DRAIN_DEADLINE_MS = 8000;
const POLL_MS = 10;

/** Lets the connections that the kernel has already accepted come in, since closing the port would reset them. */
async function emptyBacklog(server: Server): Promise<void> {
  const deadline = performance.now() + BACKLOG_DEADLINE_MS;
  let arrived = true;
  server.on('connection', () => {
    arrived = true;
  });
  while (arrived && performance.now() < deadline) {
    arrived = false;
    await pause(POLL_MS);
  }
}

/**
 * Stops serving without failing a request that has been sent. The HTTP server's own `close` drops idle connections at
 * once, and with them any request that is still on the wire. So the port is closed first, by the TCP server that opened
 * it. Then a connection in use ends with its next answer, and only one that stays idle is dropped.
 */
export async function drain(server: Server, portOwner: TcpServer): Promise<void> {
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_DEADLINE_MS);
  await emptyBacklog(server);
  portOwner.close();
  server.prependListener('request', (_, response) => response.setHeader('connection', 'close'));
  const dropIdle = setInterval(() => server.closeIdleConnections(), IDLE_GRACE_MS);
  const countConnections = promisify(server.getConnections.bind(server));
  while ((await countConnections()) > 0) await pause(POLL_MS);
  clearInterval(dropIdle);
  clearTimeout(deadline);
  server.close();
}

import { createServer, type IncomingMessage, type Server } from 'node:http';
import { Server as NetServer } from 'node:net';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { listen } from '../../../shared/runtime/listen.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import { pause } from '../../../shared/runtime/time.js';
import { ApiError } from '../api-error.js';
import type { App } from '../app.js';
import { Exchange } from './exchange.js';
import type { Responder } from './responder.js';

const MAX_CONNECTIONS = 10_000;
const IDLE_GRACE_MS = 1000;
const DRAIN_DEADLINE_MS = 8000;

/** Lets the connections that the kernel has already accepted come in, since closing the port would reset them. */
async function emptyBacklog(server: Server): Promise<void> {
  const deadline = performance.now() + 500;
  let arrived = true;
  server.on('connection', () => {
    arrived = true;
  });
  while (arrived && performance.now() < deadline) {
    arrived = false;
    await pause(10);
  }
}

/** Stops serving without failing a request that has been sent. */
async function drain(server: Server, responder: Responder): Promise<void> {
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_DEADLINE_MS);
  await emptyBacklog(server);
  responder.closing = true;
  // The HTTP server's own `close` drops idle connections at once, and with them a request that is on the wire. Here a
  // connection in use ends with its next answer, and only one that stays idle is dropped.
  const idle = setInterval(() => server.closeIdleConnections(), IDLE_GRACE_MS);
  await new Promise((resolve) => NetServer.prototype.close.call(server, resolve));
  clearInterval(idle);
  clearTimeout(deadline);
}

/** Answers bytes that Node's parser refused, for which there is no response object. */
async function refuseOnSocket(socket: Duplex, response: Response): Promise<void> {
  const head = [...response.headers].map(([name, value]) => `${name}: ${value}\r\n`).join('');
  socket.end(`HTTP/1.1 400 Bad Request\r\n${head}connection: close\r\n\r\n${await response.text()}`, () =>
    socket.destroy(),
  );
}

/** Serves the app on `PORT` until the service stops. */
export async function serve(context: ServiceContext, app: App, responder: Responder): Promise<void> {
  const malformed = (): Response => responder.fail(new Exchange(), new ApiError('malformed_request'));
  const listener = getRequestListener(
    (request, { incoming }) => app.fetch(request, new Exchange(incoming as IncomingMessage)),
    { hostname: 'localhost', errorHandler: malformed },
  );
  const server = createServer(
    {
      // Longer than the usual 60 s of a load balancer, so that it is never this side that closes under a request.
      keepAliveTimeout: 75_000,
      headersTimeout: 10_000,
      requestTimeout: 15_000,
      connectionsCheckingInterval: 5000,
      requireHostHeader: false,
    },
    listener,
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.on('checkExpectation', listener).on('clientError', (error: NodeJS.ErrnoException, socket) => {
    if (socket.writable && error.code?.startsWith('HPE_')) void refuseOnSocket(socket, malformed());
    else socket.destroy();
  });
  const port = await listen(server, 'PORT', context.settings.get('PORT'), context.settings.optional('HOST'));
  context.defer(() => drain(server, responder));
  context.log.info({ port }, 'listening');
}

import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { listen } from '../../../shared/runtime/listen.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import { ApiError } from '../api-error.js';
import type { AccessLog } from './access-log.js';
import { drain } from './drain.js';
import type { Env } from './env.js';
import { answerHeaders, envelope } from './envelope.js';

const MAX_CONNECTIONS = 10_000;
const BACKLOG = 4096;

/** The answer to a request that is too broken to reach the application. */
function refuseMalformed(accessLog: AccessLog): Response {
  const { code, status, msg } = API_ERRORS.malformed_request;
  const line = { request_id: randomUUID(), method: '', route: 'unmatched', status, duration_ms: 0 };
  accessLog(line, new ApiError('malformed_request'));
  return new Response(envelope(code, msg), { status, headers: answerHeaders(line.request_id) });
}

/** Answers bytes that Node's parser refused, for which there is no response object. */
async function refuseOnSocket(socket: Duplex, response: Response): Promise<void> {
  const headers = [...response.headers].map(([name, value]) => `${name}: ${value}\r\n`).join('');
  const message = `HTTP/1.1 400 Bad Request\r\n${headers}connection: close\r\n\r\n${await response.text()}`;
  socket.end(message, () => socket.destroy());
}

/** Serves the app on `PORT` until the service stops. */
export async function serve(context: ServiceContext, app: Hono<Env>, accessLog: AccessLog): Promise<void> {
  const { settings } = context;
  const listener = getRequestListener(app.fetch, {
    hostname: 'localhost',
    errorHandler: () => refuseMalformed(accessLog),
  });
  const server = createServer(
    {
      keepAliveTimeout: settings.get('KEEP_ALIVE_SECONDS') * 1000,
      headersTimeout: 10_000,
      requestTimeout: 15_000,
      connectionsCheckingInterval: 5000,
      requireHostHeader: false,
    },
    listener,
  );
  server.maxConnections = MAX_CONNECTIONS;
  // An unknown `Expect` header is ignored. Node would answer it with a 417 that has no envelope.
  server.on('checkExpectation', listener);
  server.on('clientError', (error: NodeJS.ErrnoException, socket) => {
    const isParseError = error.code?.startsWith('HPE_');
    if (socket.writable && isParseError) void refuseOnSocket(socket, refuseMalformed(accessLog));
    else socket.destroy();
  });

  // The HTTP server takes its connections from a port that another server opened, so that `drain` can close the port alone.
  const portOwner = createTcpServer();
  const port = await listen(portOwner, 'PORT', settings.get('PORT'), settings.optional('HOST'));
  server.listen(portOwner, BACKLOG);
  context.defer(() => drain(server, portOwner));
  context.log.info({ port }, 'listening');
}

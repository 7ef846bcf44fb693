// A small business service that uses Belfry as any other would: through the package's public entries alone.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';
import { answerAccessChecks } from './access.js';
import { type AppOptions, createApp } from './app.js';
import { SCHEMA } from './database.js';

/** Where the demo listens, and the servers that it shares with Belfry. */
export interface DemoOptions extends AppOptions {
  port: number;
  databaseUrl: string;
  natsUrl: string;
}

/** A running demo. */
export interface Demo {
  url: string;
  stop(): Promise<void>;
}

/** Starts the demo on loopback. */
export async function startDemo(options: DemoOptions): Promise<Demo> {
  const { host, username, password } = new URL(options.natsUrl);
  const credentials = username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : {};
  const nats = await connect({ name: 'demo', servers: host, maxReconnectAttempts: -1, ...credentials });
  const pool = new pg.Pool({ connectionString: options.databaseUrl, max: 4 });
  // A connection that breaks fails its query and is replaced. Without these listeners it would end the process too.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  const server = createServer(getRequestListener(createApp(pool, options).fetch, { overrideGlobalObjects: false }));

  async function stop(): Promise<void> {
    server.close().closeAllConnections();
    await Promise.all([nats.close(), pool.ending || pool.end()]);
  }

  try {
    await pool.query(SCHEMA);
    answerAccessChecks(nats, pool);
    await Promise.all([nats.flush(), once(server.listen(options.port, '127.0.0.1'), 'listening')]);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop };
}

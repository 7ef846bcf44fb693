// The product's service: it connects to PostgreSQL and NATS, answers Belfry's access checks, and serves the page.
import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { connect } from '@nats-io/transport-node';
import { answerAccess } from 'belfry/producer';
import pg from 'pg';
import { createApp } from './routes.mjs';
import { createSample } from './sample.mjs';
import { findTask, transaction } from './tasks.mjs';

/** Starts the service on loopback, and returns its address. */
export async function startService({ port, apiUrl, databaseUrl, natsUrl, jwtSecret }) {
  const pool = new pg.Pool({ connectionString: databaseUrl });
  // A connection that breaks fails its query and is replaced. Without these listeners it would end the process too.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  await transaction(pool, createSample);

  const { host, username, password } = new URL(natsUrl);
  const nats = await connect({ servers: host, user: username, pass: password, maxReconnectAttempts: -1 });
  // Belfry asks at each click on a notification. The answer follows the same rule as the task's own routes.
  answerAccess(nats, 'task', async ({ recipient_kind, recipient_id, tenant, target_id }) => {
    return recipient_kind === 'account' && Boolean(await findTask(pool, recipient_id, tenant, target_id));
  });
  await nats.flush();

  const server = serve({ fetch: createApp({ pool, apiUrl, jwtSecret }).fetch, hostname: '127.0.0.1', port });
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

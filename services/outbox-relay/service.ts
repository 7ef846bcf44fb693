import { Bus } from '../../shared/bus/connection.js';
import { registerService } from '../../shared/bus/services-api.js';
import { exposeStatus } from '../../shared/bus/status-metrics.js';
import { TopologyKeeper } from '../../shared/bus/topology.js';
import { Database, outboxSetting } from '../../shared/database/database.js';
import { outboxMigrations } from '../../shared/database/migration-files.js';
import { openOutbox } from '../../shared/database/outbox.js';
import { waitForSchema } from '../../shared/database/schema-check.js';
import { runLoop } from '../../shared/runtime/loop.js';
import type { Service, ServiceContext } from '../../shared/runtime/service.js';
import { Relay } from './relay.js';
import { createMetrics } from './relay-parts.js';

async function start(context: ServiceContext): Promise<void> {
  const { settings } = context;
  const schema = settings.get('OUTBOX_SCHEMA');
  const topology = new TopologyKeeper(settings.get('STREAM_REPLICAS'));
  const metrics = createMetrics(context);
  const database = new Database(settings);
  const apart = settings.get(outboxSetting(settings)) !== settings.get('DATABASE_URL');
  const outboxDatabase = apart ? new Database(settings, 'OUTBOX_DATABASE_URL') : database;
  context.defer(() => Promise.all([database.close(), apart && outboxDatabase.close()]));
  const bus = new Bus(context);
  context.readyWhen('NATS_URL', () => bus.require());

  await Promise.all([
    waitForSchema(context, database),
    waitForSchema(context, outboxDatabase, outboxMigrations(schema)),
    bus.tried,
  ]);
  exposeStatus(context.metrics, registerService(context, bus, database, outboxDatabase));

  let relay: Relay | undefined;
  context.defer(() => relay?.handOver());
  const outage = runLoop(context, 'relaying', async () => {
    relay ??= new Relay(
      { context, database, bus, metrics, outbox: await openOutbox(outboxDatabase, schema) },
      topology,
    );
    return relay.pass();
  });
  context.readyWhen('the stream', () => outage.working);
}

/** Streams committed events from an outbox into JetStream, and deletes each once it has an outcome. */
export const service: Service = { name: 'outbox-relay', opsPort: 9461, start };

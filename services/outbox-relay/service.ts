import { Bus } from '../../shared/nats/connection.js';
import { CopyGuard } from '../../shared/nats/copy-guard.js';
import { TopologyKeeper } from '../../shared/nats/topology.js';
import { openOutbox, outboxTable } from '../../shared/outbox/outbox.js';
import { answerForRows } from '../../shared/outbox/surviving-rows.js';
import { Database, outboxSetting } from '../../shared/postgres/client/database.js';
import { outboxMigrations } from '../../shared/postgres/migrate/files.js';
import { waitForSchema } from '../../shared/postgres/migrate/schema-check.js';
import { runLoop } from '../../shared/runtime/loop.js';
import type { Service, ServiceContext } from '../../shared/runtime/service.js';
import { exposeStatus } from '../../shared/status/metrics.js';
import { createStatusReader, registerService } from '../../shared/status/services-api.js';
import { createMetrics } from './metrics.js';
import { Relay } from './relay.js';

/** The privileges in Belfry's database without which the relay is not ready. */
const PRIVILEGES = {
  tb_outbox_relay: ['SELECT', 'INSERT', 'UPDATE', 'DELETE'],
  tb_outbox_location: ['SELECT', 'INSERT', 'UPDATE'],
  tb_stream_checkpoint: ['SELECT'],
  tb_hold: ['SELECT'],
  tb_outbox_receipt: ['SELECT', 'DELETE'],
  tb_event_outcome: ['SELECT', 'INSERT', 'UPDATE'],
  tb_audit_event: ['INSERT'],
} as const;

async function start(context: ServiceContext): Promise<void> {
  const { settings } = context;
  const schema = settings.get('OUTBOX_SCHEMA');
  let relay: Relay | undefined;
  const metrics = createMetrics(context.metrics, () => relay?.state.name ?? 'disconnected');
  const database = new Database(settings);
  const separate = settings.get(outboxSetting(settings)) !== settings.get('DATABASE_URL');
  const outboxDatabase = separate ? new Database(settings, { setting: 'OUTBOX_DATABASE_URL' }) : database;
  context.defer(() => Promise.all([database.close(), separate && outboxDatabase.close()]));
  const bus = new Bus(context);
  const topology = new TopologyKeeper(context, bus);
  context.readyWhen('NATS_URL', () => bus.require());

  async function waitForSchemas(): Promise<void> {
    // In this order, so that a fault of Belfry's database is not reported as an outbox that was never migrated.
    await waitForSchema(context, database, { writes: PRIVILEGES });
    await waitForSchema(context, outboxDatabase, {
      set: outboxMigrations(schema),
      writes: { [outboxTable(schema)]: ['SELECT', 'UPDATE', 'DELETE'] },
    });
  }
  await Promise.all([waitForSchemas(), bus.tried]);
  const status = createStatusReader(context, bus, database, outboxDatabase);
  exposeStatus(context.metrics, status);
  const guard = new CopyGuard(context, bus, database, () => {
    registerService(context, bus, status);
    answerForRows(bus, async (outboxId, rows) => relay?.findSurvivingRows(outboxId, rows));
  });

  context.defer(() => relay?.handOver());
  const loop = runLoop(context, 'relaying', async () => {
    if (!relay || relay.obsolete) {
      const outbox = await openOutbox(outboxDatabase, schema);
      relay = new Relay({ context, database, outbox, bus, guard, topology, metrics });
    }
    return relay.step();
  });
  context.readyWhen('the stream', () => loop.working);
}

/** Streams committed events from an outbox into JetStream, and deletes each once it has an outcome. */
export const service: Service = { name: 'outbox-relay', opsPort: 9461, start };

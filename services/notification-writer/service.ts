import { defaultsOf } from '../../shared/catalog/catalog.js';
import { createInterpreter } from '../../shared/catalog/interpret.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import { Bus } from '../../shared/nats/connection.js';
import { CopyGuard } from '../../shared/nats/copy-guard.js';
import { TopologyKeeper } from '../../shared/nats/topology.js';
import { Database } from '../../shared/postgres/client/database.js';
import { waitForSchema } from '../../shared/postgres/migrate/schema-check.js';
import { Retrier, runLoop } from '../../shared/runtime/loop.js';
import type { Service, ServiceContext } from '../../shared/runtime/service.js';
import { exposeStatus } from '../../shared/status/metrics.js';
import { createStatusReader, registerService } from '../../shared/status/services-api.js';
import { Duty } from './duty.js';
import type { Lease } from './lease.js';
import { exposeDuty, WriterMetrics } from './metrics.js';
import { recordCategories } from './record-categories.js';
import { checkOutboxGrants } from './recovery/undone.js';
import { Writer } from './writer.js';

/** The privileges without which the writer is not ready. */
const PRIVILEGES = {
  tb_notification: ['SELECT', 'INSERT', 'UPDATE', 'DELETE'],
  tb_event_outcome: ['SELECT', 'INSERT', 'UPDATE'],
  tb_audit_event: ['SELECT', 'INSERT'],
  tb_outbox_receipt: ['INSERT'],
  tb_withdrawal: ['SELECT', 'INSERT', 'UPDATE'],
  tb_erased_tenant: ['SELECT', 'INSERT'],
  tb_hold: ['SELECT'],
  tb_outbox_relay: ['SELECT'],
  tb_skipped_recipient: ['SELECT', 'INSERT', 'UPDATE', 'DELETE'],
  tb_directory_recipient: ['SELECT', 'INSERT', 'UPDATE'],
  tb_directory_shop: ['SELECT', 'INSERT', 'UPDATE'],
  tb_directory_member: ['SELECT', 'INSERT', 'UPDATE', 'DELETE'],
  belfry_member: ['SELECT'],
  tb_preference: ['SELECT', 'DELETE'],
  tb_category_retention: ['SELECT', 'INSERT', 'UPDATE'],
  tb_stream_checkpoint: ['SELECT', 'UPDATE'],
  tb_outbox_location: ['SELECT', 'INSERT', 'UPDATE'],
  tb_database_rewind: ['SELECT', 'INSERT', 'UPDATE'],
} as const;

async function start(context: ServiceContext): Promise<void> {
  const { settings } = context;
  const catalogPath = settings.optional('CATALOG');
  const catalog = await loadCatalog(catalogPath);
  const database = new Database(settings);
  // Unlike query-api, the writer loses little without them, so it goes on behind a pooler that refuses them.
  database.onPreparedStatementError = () => database.stopPreparing();
  context.defer(() => database.close());
  const bus = new Bus(context);
  context.readyWhen('NATS_URL', () => bus.require());
  const topology = new TopologyKeeper(context, bus);
  const writerParts = {
    service: context,
    interpreter: createInterpreter(catalog, defaultsOf(catalog, settings)),
    metrics: new WriterMetrics(context.metrics, catalog),
    retryDelays: settings.get('RETRY_DELAYS'),
  };
  const createWriter = (lease: Lease): Writer => new Writer({ ...writerParts, database: lease });

  await Promise.all([waitForSchema(context, database, { writes: PRIVILEGES }), bus.tried]);
  await new Retrier(context, 'recording the categories').persist(() =>
    recordCategories(database, catalog, catalogPath !== undefined),
  );
  context.readyWhen('the outbox', () => checkOutboxGrants(database, settings.get('OUTBOX_SCHEMA')));
  const status = createStatusReader(context, bus, database);
  exposeStatus(context.metrics, status);
  const guard = new CopyGuard(context, bus, database, () => registerService(context, bus, status));
  const bulkTypes = [...catalog.entries].flatMap(([type, { bulk }]) => (bulk ? [type] : []));
  const duty = new Duty({ context, database, bus, topology, createWriter }, guard, bulkTypes);
  exposeDuty(context.metrics, duty);
  context.defer(() => duty.handOver());
  runLoop(context, 'writing', () => duty.step());
  context.readyWhen('the consumer', () => topology.isReady);
}

/** Turns each event in the stream into one row for each of its recipients. */
export const service: Service = { name: 'notification-writer', opsPort: 9462, start };

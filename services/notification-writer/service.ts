import { createInterpreter } from '../../shared/catalog/interpret.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import { Bus } from '../../shared/nats/connection.js';
import { TopologyKeeper } from '../../shared/nats/topology.js';
import type { Queryable } from '../../shared/postgres/client/database.js';
import { Database } from '../../shared/postgres/client/database.js';
import { waitForSchema } from '../../shared/postgres/migrate/schema-check.js';
import { Retrier } from '../../shared/runtime/loop.js';
import type { Service, ServiceContext } from '../../shared/runtime/service.js';
import { exposeStatus } from '../../shared/status/metrics.js';
import { registerService } from '../../shared/status/services-api.js';
import { Intake } from './intake/intake.js';
import { WriterMetrics } from './metrics.js';
import { recordCategories } from './record-categories.js';
import { Recovery } from './recovery/recovery.js';
import { Writer } from './writer.js';

/** The privileges without which the writer is not ready. */
const PRIVILEGES = {
  tb_notification: ['SELECT', 'INSERT', 'UPDATE'],
  tb_event_outcome: ['SELECT', 'INSERT', 'UPDATE'],
  tb_audit_event: ['SELECT', 'INSERT'],
  tb_outbox_receipt: ['INSERT'],
  tb_withdrawal: ['SELECT', 'INSERT', 'UPDATE'],
  tb_skipped_recipient: ['SELECT', 'INSERT', 'UPDATE'],
  tb_directory_recipient: ['SELECT', 'INSERT', 'UPDATE'],
  tb_directory_shop: ['SELECT', 'INSERT', 'UPDATE'],
  tb_directory_member: ['SELECT', 'INSERT', 'UPDATE', 'DELETE'],
  belfry_member: ['SELECT'],
  tb_preference: ['SELECT'],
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
    interpreter: createInterpreter(catalog, { locale: settings.get('LOCALE'), timeZone: settings.get('TIME_ZONE') }),
    metrics: new WriterMetrics(context.metrics, catalog),
    retryDelays: settings.get('RETRY_DELAYS'),
  };
  const createWriter = (destination: Queryable): Writer => new Writer({ ...writerParts, database: destination });
  const recovery = new Recovery({ context, database, bus, topology, createWriter });

  await Promise.all([waitForSchema(context, database, { writes: PRIVILEGES }), bus.tried]);
  await new Retrier(context, 'recording the categories').persist(() =>
    recordCategories(database, catalog, catalogPath !== undefined),
  );
  exposeStatus(context.metrics, registerService(context, bus, database));
  const watch = new Intake(context, bus, recovery).start(topology);
  context.readyWhen('the consumer', () => watch.working);
}

/** Turns each event in the stream into one row for each of its recipients. */
export const service: Service = { name: 'notification-writer', opsPort: 9462, start };

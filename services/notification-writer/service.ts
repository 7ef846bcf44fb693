import { Bus } from '../../shared/bus/connection.js';
import { registerService } from '../../shared/bus/services-api.js';
import { exposeStatus } from '../../shared/bus/status-metrics.js';
import { TopologyKeeper } from '../../shared/bus/topology.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import { createRenderer } from '../../shared/catalog/render.js';
import { Database } from '../../shared/database/database.js';
import { waitForSchema } from '../../shared/database/schema-check.js';
import type { Service, ServiceContext } from '../../shared/runtime/service.js';
import { Intake } from './intake.js';
import { WriterMetrics } from './metrics.js';
import { Writer } from './writer.js';

async function start(context: ServiceContext): Promise<void> {
  const { settings } = context;
  const topology = new TopologyKeeper(settings.get('STREAM_REPLICAS'));
  const catalog = await loadCatalog(settings.optional('CATALOG'));
  const render = createRenderer(catalog, { locale: settings.get('LOCALE'), timeZone: settings.get('TIME_ZONE') });
  const database = new Database(settings);
  context.defer(() => database.close());
  const bus = new Bus(context);
  context.readyWhen('NATS_URL', () => bus.require());
  const writer = new Writer({
    service: context,
    database,
    render,
    metrics: new WriterMetrics(context.metrics, catalog),
  });

  await Promise.all([waitForSchema(context, database), bus.tried]);
  exposeStatus(context.metrics, registerService(context, bus, database));
  const watch = new Intake(context, bus, database, writer).start(topology);
  context.readyWhen('the consumer', () => watch.working);
}

/** Turns each event in the stream into one row for each of its recipients. */
export const service: Service = { name: 'notification-writer', opsPort: 9462, start };

import { nuid } from '@nats-io/transport-node';
import type { Bus } from '../nats/connection.js';
import type { Database } from '../postgres/client/database.js';
import { VERSION } from '../runtime/package.js';
import type { ServiceContext } from '../runtime/service.js';
import { readStatus, type Status } from './status.js';

// The protocol is spoken by hand, since `@nats-io/services` would bring a second copy of `@nats-io/nats-core`.
const ENDPOINT = { name: 'status', subject: 'belfry.ops.status', queue_group: 'belfry' };

/** Makes the function that reads the status for one service. Callers at the same moment share one reading. */
export function createStatusReader(
  { settings }: ServiceContext,
  bus: Bus,
  database: Database,
  outboxDatabase: Database = database,
): () => Promise<Status> {
  const sources = { database, outboxDatabase, schema: settings.get('OUTBOX_SCHEMA'), api: () => bus.manager() };
  let reading: Promise<Status> | undefined;
  return () =>
    (reading ??= readStatus(sources).finally(() => {
      reading = undefined;
    }));
}

/** Registers the service with the NATS services API, so that `nats micro ls` shows it, and answers `belfry.ops.status`. */
export function registerService(context: ServiceContext, bus: Bus, status: () => Promise<Status>): void {
  const identity = { name: context.name, id: nuid.next(), version: VERSION, metadata: {} };
  const started = new Date().toISOString();
  const stats = { num_requests: 0, num_errors: 0, last_error: '', processing_time: 0, average_processing_time: 0 };
  const replies = {
    PING: {},
    INFO: { description: `Belfry ${context.name}`, endpoints: [ENDPOINT] },
    STATS: { started, endpoints: [Object.assign(stats, ENDPOINT)] },
  };

  async function answerStatus(): Promise<unknown> {
    const start = performance.now();
    const answer = await status().catch((error: Error) => {
      stats.num_errors++;
      stats.last_error = error.message;
      return { error: error.message };
    });
    stats.processing_time += Math.round((performance.now() - start) * 1e6);
    stats.average_processing_time = Math.round(stats.processing_time / ++stats.num_requests);
    return answer;
  }

  bus.serve(ENDPOINT.subject, answerStatus, ENDPOINT.queue_group);
  for (const [verb, fields] of Object.entries(replies)) {
    const type = `io.nats.micro.v1.${verb.toLowerCase()}_response`;
    for (const scope of ['', `.${identity.name}`, `.${identity.name}.${identity.id}`]) {
      bus.serve(`$SRV.${verb}${scope}`, async () => ({ type, ...identity, ...fields }));
    }
  }
}

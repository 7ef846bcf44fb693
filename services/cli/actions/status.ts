import { connect, type NatsConnection } from '@nats-io/transport-node';
import { connectionOptions } from '../../../shared/bus/connection.js';
import { readStatus, type Status } from '../../../shared/bus/status.js';
import { outboxSetting } from '../../../shared/database/database.js';
import type { OutboxStatus } from '../../../shared/database/status.js';
import { withDatabase, withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

function describeOutbox(outbox: OutboxStatus): string {
  const backlog =
    outbox.backlog === 0 ? 'empty' : `${outbox.backlog} waiting, the oldest for ${outbox.oldest_age_seconds} s`;
  const heartbeat =
    outbox.heartbeat_age_seconds === null ? 'none has ever run' : `heartbeat ${outbox.heartbeat_age_seconds} s ago`;
  return `Outbox ${outbox.name} (${outbox.id}): ${backlog}; relay ${outbox.relay === 'alive' ? 'alive' : 'SILENT'}, ${heartbeat}`;
}

function describe({ outboxes, consumer, retrying, dead_letters, janitor }: Status): string[] {
  const deleted = Object.entries(janitor?.deleted ?? {}).map(([what, count]) => `${count} ${what}`);
  return [
    ...(outboxes.length > 0 ? outboxes.map(describeOutbox) : ['Outboxes: no relay has ever run']),
    'error' in consumer
      ? `Consumer: UNKNOWN (${consumer.error})`
      : `Consumer: lag ${consumer.lag}, ${consumer.ack_pending} unacknowledged${consumer.paused ? ', PAUSED' : ''}`,
    `Retrying: ${retrying}`,
    `Dead letters: ${dead_letters}`,
    janitor
      ? `Janitor: last run ended ${janitor.finished_at}; deleted ${deleted.join(', ')}`
      : 'Janitor: has never run',
  ];
}

/** Runs `belfry status`. */
export async function status(options: { json?: boolean }): Promise<void> {
  const settings = operatorSettings();
  const schema = settings.get('OUTBOX_SCHEMA');
  let connection: NatsConnection | undefined;
  const connectOnce = async (): Promise<NatsConnection> =>
    (connection = await connect({ ...connectionOptions(settings, 'belfry status'), reconnect: false }));
  const report = await withSchema(settings, (database) =>
    withDatabase(settings, outboxSetting(settings), (outbox) =>
      readStatus(database, { database: outbox, schema }, connectOnce),
    ),
  );
  await connection?.close();
  printReport(report, options, describe);
}

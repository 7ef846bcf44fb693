import { connect } from '@nats-io/transport-node';
import { connectionOptions, jetStreamApi } from '../../../shared/nats/connection.js';
import { outboxSetting } from '../../../shared/postgres/client/database.js';
import type { Settings } from '../../../shared/runtime/settings.js';
import type { OutboxStatus } from '../../../shared/status/database.js';
import { readStatus, type Status } from '../../../shared/status/status.js';
import { withDatabase, withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

function describeLiveness(state: 'alive' | 'silent', heartbeatAge: number | null): string {
  const heartbeat = heartbeatAge === null ? 'none has ever run' : `heartbeat ${heartbeatAge} s ago`;
  return `${state === 'alive' ? 'alive' : 'SILENT'}, ${heartbeat}`;
}

function describeBacklog({ backlog, oldest_age_seconds }: OutboxStatus): string {
  if (backlog === null) return 'backlog UNKNOWN';
  return backlog === 0 ? 'empty' : `${backlog} waiting, the oldest for ${oldest_age_seconds} s`;
}

function describeOutbox(outbox: OutboxStatus): string {
  const relay = describeLiveness(outbox.relay, outbox.heartbeat_age_seconds);
  return `Outbox ${outbox.name} (${outbox.id}): ${describeBacklog(outbox)}; relay ${relay}`;
}

function describeStream({ stream }: Status): string {
  if ('error' in stream) return `UNKNOWN (${stream.error})`;
  const hours = (stream.oldest_age_seconds / 3600).toFixed(1);
  return `${stream.messages} messages, the oldest from ${hours} h ago; ${Math.round(stream.usage * 100)}% full`;
}

function describeConsumer({ consumer }: Status): string {
  if ('error' in consumer) return `UNKNOWN (${consumer.error})`;
  const parts = [`lag ${consumer.lag}`, `${consumer.ack_pending} unacknowledged`];
  if (consumer.paused) parts.push('PAUSED');
  if (consumer.filter.length > 0) parts.push(`FILTERED to ${consumer.filter.join(' ')}`);
  return parts.join(', ');
}

function describeJanitor({ janitor }: Status): string {
  if (!janitor) return 'has never run';
  const deleted = Object.entries(janitor.deleted).map(([what, count]) => `${count} ${what}`);
  return `last run ended ${janitor.finished_at}; deleted ${deleted.join(', ')}`;
}

function describeRewind({ rewind }: Status): string[] {
  if (!rewind) return [];
  const parts = [`${rewind.lost_events} lost events read again`, `${rewind.undone_events} undone events left out`];
  if (rewind.missing_messages > 0) parts.push(`${rewind.missing_messages} messages NO LONGER IN THE STREAM`);
  return [`Database: went back in time, noticed ${rewind.noticed_at}; ${parts.join(', ')}`];
}

function describe(status: Status): string[] {
  const { outboxes, writers, no_recipient, problems } = status;
  const reachedNobody = no_recipient.empty_role + no_recipient.other;
  return [
    ...(outboxes.length > 0 ? outboxes.map(describeOutbox) : ['Outboxes: no relay has ever run']),
    `Stream: ${describeStream(status)}`,
    `Consumer: ${describeConsumer(status)}`,
    `Writers: ${describeLiveness(writers.state, writers.heartbeat_age_seconds)}`,
    `Retrying: ${status.retrying}`,
    `Dead letters: ${status.dead_letters}`,
    `Reached nobody in 24 h: ${reachedNobody}, ${no_recipient.empty_role} of them for a role with no members`,
    `Janitor: ${describeJanitor(status)}`,
    ...describeRewind(status),
    ...problems.map((problem) => `PROBLEM: ${problem}`),
  ];
}

async function gather(settings: Settings): Promise<Status> {
  const schema = settings.get('OUTBOX_SCHEMA');
  // Any failure to reach NATS, a missing setting too, becomes part of the report.
  const connecting = Promise.resolve().then(() =>
    connect({ ...connectionOptions(settings, 'belfry status'), reconnect: false }),
  );
  const connected = connecting.catch(() => undefined);
  const api = async () => jetStreamApi(await connecting, settings);
  try {
    return await withSchema(settings, (database) =>
      withDatabase(settings, outboxSetting(settings), (outboxDatabase) =>
        readStatus({ database, outboxDatabase, schema, api }),
      ),
    );
  } finally {
    await (await connected)?.close();
  }
}

/** Runs `belfry status`. */
export async function status(options: { json?: boolean; check?: boolean }): Promise<void> {
  const report = await gather(operatorSettings());
  printReport(report, options, describe);
  if (options.check && report.problems.length > 0) process.exitCode = 1;
}

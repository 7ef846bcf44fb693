import type { OutboxStatus } from '../../../shared/status/database.js';
import type { Status } from '../../../shared/status/status.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';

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

async function status(operator: Operator, options: { check?: boolean }): Promise<void> {
  const { readStatus } = await import('../../../shared/status/status.js');
  const report = await readStatus({
    schema: operator.settings.get('OUTBOX_SCHEMA'),
    database: await operator.database(),
    outboxDatabase: await operator.connect('outbox'),
    // Any failure to reach NATS, a missing setting too, becomes part of the report.
    api: () => operator.jetStream(),
  });
  operator.print(report, describe);
  if (options.check && report.problems.length > 0) operator.exitCode = 1;
}

/** Declares `belfry status`. */
export function addStatus(program: Command): void {
  program
    .command('status')
    .description("show each outbox and its relay, the consumer's lag, dead letters and the last janitor run")
    .jsonOption()
    .option('--check', 'exit with 1 when something needs a person')
    .operate(status);
}

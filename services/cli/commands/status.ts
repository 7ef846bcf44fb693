import { InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../../../shared/contract/errors.js';
import type { OutboxStatus } from '../../../shared/status/database.js';
import type { Status } from '../../../shared/status/status.js';
import { COUNT_LIMITS } from '../../../shared/status/waiting.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import { counted, orMore } from '../terminal.js';

/** Long enough for a failing event to use up its retries. */
const WAIT_SECONDS = 120;

interface Options {
  check?: boolean;
  wait?: boolean;
  timeout: number;
}

function parseSeconds(text: string): number {
  const seconds = Number(text.replace(/s$/, ''));
  if (seconds > 0) return seconds;
  throw new InvalidArgumentError('It must be a number of seconds above 0.');
}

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
  if (rewind.stream_is_newer) parts.push('THE STREAM BEGINS LATER');
  return [`Database: went back in time, noticed ${rewind.noticed_at}; ${parts.join(', ')}`];
}

function describeWaiting({ waiting, holds }: Status): string[] {
  const { scheduled, queued, queued_age_seconds, stuck } = waiting;
  const queueAge = queued > 0 ? `, the oldest due for ${queued_age_seconds} s${stuck ? '; STUCK' : ''}` : '';
  return [
    `Scheduled: ${orMore(scheduled, COUNT_LIMITS.scheduled)}`,
    `Queued in the background: ${orMore(queued, COUNT_LIMITS.due)}${queueAge}`,
    ...holds.map(
      ({ type, actor, held_at, events }) =>
        `Held: ${type}, by ${actor} since ${held_at}; ${orMore(events, COUNT_LIMITS.due)} waiting`,
    ),
  ];
}

function describe(status: Status): string[] {
  const { outboxes, writers, no_recipient, problems } = status;
  const reachedNobody = no_recipient.empty_role + no_recipient.other;
  return [
    ...(outboxes.length > 0 ? outboxes.map(describeOutbox) : ['Outboxes: no relay has ever run']),
    `Stream: ${describeStream(status)}`,
    `Consumer: ${describeConsumer(status)}`,
    `Writers: ${describeLiveness(writers.state, writers.heartbeat_age_seconds)}`,
    ...describeWaiting(status),
    `Retrying: ${status.retrying}`,
    `Dead letters: ${status.dead_letters}`,
    `Reached nobody in 24 h: ${reachedNobody}, ${no_recipient.empty_role} of them for a role with no members`,
    `Janitor: ${describeJanitor(status)}`,
    ...describeRewind(status),
    ...problems.map((problem) => `PROBLEM: ${problem}`),
  ];
}

/** The status once every event has an outcome. If the time runs out, its problems say which have none. */
async function awaitOutcomes(operator: Operator, seconds: number): Promise<Status> {
  const { awaitBacklog, findUnseen } = await import('../backlog.js');
  await operator.jetStream().catch((error: Error) => {
    throw new UsageError(`--wait needs NATS, to see what is in the stream: ${error.message}`);
  });
  const { status, left } = await awaitBacklog(operator, seconds, (read) => [
    ...findUnseen(read),
    ...(read.waiting.queued > 0 ? [`The queue has ${counted(read.waiting.queued, 'event')}.`] : []),
    ...(read.retrying > 0 ? [`The retries have ${counted(read.retrying, 'event')}.`] : []),
  ]);
  if (left.length === 0) return status;
  operator.exitCode = 1;
  return { ...status, problems: [...status.problems, `Not finished after ${seconds} s. ${left.join(' ')}`] };
}

async function status(operator: Operator, { check, wait, timeout }: Options): Promise<void> {
  const { readOperatorStatus } = await import('../backlog.js');
  const report = await (wait ? awaitOutcomes(operator, timeout) : readOperatorStatus(operator));
  operator.print(report, describe);
  if (check && report.problems.length > 0) operator.exitCode = 1;
}

/** Declares `belfry status`. */
export function addStatus(program: Command): void {
  program
    .command('status')
    .description("show each outbox and its relay, the consumer's lag, holds, dead letters and the last janitor run")
    .jsonOption()
    .option('--check', 'exit with 1 when something needs a person')
    .option('--wait', 'first wait until all that was published is written, scheduled, held or has failed for good')
    .addOption(
      new Option('--timeout <seconds>', 'how long to wait, before exiting with 1')
        .argParser(parseSeconds)
        .default(WAIT_SECONDS)
        .implies({ wait: true }),
    )
    .operate(status);
}

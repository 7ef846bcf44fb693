import type { ConsumerStatus, StreamStatus } from './broker.js';
import { type DatabaseStatus, type OutboxStatus, secondsSince } from './database.js';
import type { WaitingRoom } from './waiting.js';

// The alert rules in deploy/prometheus/alerts.yml have the same thresholds.
const STUCK_SECONDS = 120;
const HIGH_LAG = 10_000;
const FULL = 0.95;
const DAY_SECONDS = 86_400;

/** Stands for figures that could not be read, and says why. */
export interface Unknown {
  error: string;
}

/** Everything that is known of the pipeline. */
export interface Figures extends DatabaseStatus, WaitingRoom {
  consumer: ConsumerStatus | Unknown;
  stream: StreamStatus | Unknown;
}

function* outboxProblems({ name, relay, oldest_age_seconds }: OutboxStatus): Generator<string> {
  if (relay === 'silent') yield `No relay serves the outbox ${name}.`;
  if ((oldest_age_seconds ?? 0) > STUCK_SECONDS) yield `Events have waited in the outbox ${name} for over two minutes.`;
}

function* brokerProblems({ consumer, stream }: Figures): Generator<string> {
  if ('error' in consumer) {
    yield `The consumer cannot be read: ${consumer.error}`;
    return;
  }
  if (consumer.paused) yield 'The consumer is paused.';
  if (consumer.filter.length > 0) yield 'The consumer has a filter, so events on other subjects are late.';
  if (consumer.lag > HIGH_LAG) yield 'The writers are far behind the stream.';
  if ('error' in stream) yield `The stream cannot be read: ${stream.error}`;
  else if (stream.usage > FULL && stream.oldest_age_seconds < stream.max_age_seconds * 0.9) {
    yield 'The stream is full, and drops messages before their max_age.';
  }
}

function* databaseProblems(figures: Figures, now: Date): Generator<string> {
  const { writers, dead_letters, no_recipient, recovering, rewind, janitor } = figures;
  if (writers.state === 'silent') yield 'No writer is at work.';
  if (dead_letters > 0) yield 'Dead letters wait to be replayed or discarded.';
  if (no_recipient.empty_role > 0) yield 'Events reached nobody because a role has no members.';
  if (recovering) yield 'The database was restarted or replaced, and has not been compared with the stream yet.';
  const hasGap = rewind && (rewind.missing_messages > 0 || rewind.stream_is_newer);
  if (hasGap && secondsSince(rewind.noticed_at, now) < DAY_SECONDS) {
    yield 'The database went back further than the stream reaches, so events may be lost.';
  }
  if (janitor && secondsSince(janitor.finished_at, now) > 2 * DAY_SECONDS) yield 'No janitor has run for two days.';
}

function* waitingProblems({ waiting, holds }: Figures, now: Date): Generator<string> {
  if (waiting.stuck) yield 'Queued events have been due for over two minutes, and none is being written.';
  for (const { type, held_at } of holds) {
    if (secondsSince(held_at, now) > DAY_SECONDS) yield `The type ${type} has been held for over a day.`;
  }
}

/** What needs a person, a sentence each. Something that cannot be known counts as a problem. */
export function findProblems(figures: Figures, now = new Date()): string[] {
  return [
    ...figures.outboxes.flatMap((outbox) => [...outboxProblems(outbox)]),
    ...brokerProblems(figures),
    ...databaseProblems(figures, now),
    ...waitingProblems(figures, now),
  ];
}

// Events that have been published, and that no writer has read yet, are in no table of Belfry's database.

import { pause } from '../../shared/runtime/time.js';
import { readStatus, type Status } from '../../shared/status/status.js';
import type { Operator } from './operator.js';
import { counted } from './terminal.js';

const POLL_MS = 100;
/** A relay's figures are a little older than its heartbeat, and its outbox has a clock of its own. */
const MARGIN_SECONDS = 1;

/** Reads the status. Any failure to reach NATS, a missing setting too, becomes part of it. */
export async function readOperatorStatus(operator: Operator): Promise<Status> {
  return readStatus({
    schema: operator.settings.get('OUTBOX_SCHEMA'),
    database: await operator.database(),
    outboxDatabase: await operator.connect('outbox'),
    api: () => operator.jetStream(),
  });
}

/** The places that hold events without an outcome, a sentence each. */
export function findBacklog({ outboxes, consumer }: Status): string[] {
  const unread = 'error' in consumer ? 0 : consumer.lag + consumer.ack_pending;
  return [
    ...outboxes.flatMap(({ name, backlog }) => (backlog ? `The outbox ${name} has ${counted(backlog, 'event')}.` : [])),
    ...(unread > 0 ? [`The stream has ${counted(unread, 'unwritten event')}.`] : []),
  ];
}

/** The places that may hold such events, and cannot be seen from here, a sentence each. */
export function findUnseen({ outboxes, consumer }: Status): string[] {
  return [
    ...outboxes.flatMap(({ name, backlog }) => (backlog === null ? `No relay reports on the outbox ${name}.` : [])),
    ...('error' in consumer ? [`The consumer cannot be read: ${consumer.error}`] : []),
  ];
}

/** A moment, after which events may go on arriving without ever leaving the outboxes and the stream empty. */
class Cutoff {
  private readonly at = performance.now();
  private lastSeq: number | undefined;

  /** The relay's reports do not matter for the outbox `measuredId`, which the command counts itself. */
  constructor(private readonly measuredId: string | undefined) {}

  /** The places that still hold events from before the moment, by a status whose reading began at `readAt`. */
  findEarlier(status: Status, readAt: number): string[] {
    const { outboxes, consumer, stream } = status;
    const age = (readAt - this.at) / 1000 - MARGIN_SECONDS;
    const unreported = outboxes.filter(
      ({ id, relay, heartbeat_age_seconds }) =>
        id !== this.measuredId && relay === 'alive' && (heartbeat_age_seconds ?? 0) > age,
    );
    if (!('error' in stream)) this.lastSeq ??= stream.last_seq;
    const isStreamRead = !('error' in consumer) && consumer.acknowledged_seq >= (this.lastSeq ?? Infinity);
    return [
      ...unreported.map(({ name }) => `The relay of the outbox ${name} has not reported yet.`),
      ...findBacklog({
        ...status,
        outboxes: outboxes.filter(({ oldest_age_seconds }) => (oldest_age_seconds ?? 0) > age),
        consumer: isStreamRead ? { ...consumer, lag: 0, ack_pending: 0 } : consumer,
      }),
    ];
  }
}

/**
 * Waits until a writer has read all that was published before the call, and `findOthers` finds nothing either.
 * It gives the last status, and what was still `left` if the time ran out.
 */
export async function awaitBacklog(
  operator: Operator,
  seconds: number,
  findOthers: (status: Status) => string[] = () => [],
): Promise<{ status: Status; left: string[] }> {
  const end = performance.now() + seconds * 1000;
  const measured = await operator.openOutbox().catch(() => undefined);
  const cutoff = new Cutoff(measured?.id);
  // A status is not read at one instant, so an event may slip past one reading as it moves on.
  for (let wasClear = false; ; await pause(POLL_MS)) {
    const readAt = performance.now();
    const status = await readOperatorStatus(operator);
    const left = [...cutoff.findEarlier(status, readAt), ...findOthers(status)];
    const isClear = left.length === 0;
    if (isClear ? wasClear : performance.now() > end) return { status, left };
    wasClear = isClear;
  }
}

// Events that have been published, and that no writer has read yet, are in no table of Belfry's database.

import { pause } from '../../shared/runtime/time.js';
import type { OutboxStatus } from '../../shared/status/database.js';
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

const findInOutbox = ({ name, backlog }: OutboxStatus): string[] =>
  backlog ? [`The outbox ${name} has ${counted(backlog, 'event')}.`] : [];

function findInStream({ consumer }: Status): string[] {
  const unread = 'error' in consumer ? 0 : consumer.lag + consumer.ack_pending;
  return unread > 0 ? [`The stream has ${counted(unread, 'unwritten event')}.`] : [];
}

/** The places that hold events without an outcome, a sentence each. */
export function findBacklog(status: Status): string[] {
  return [...status.outboxes.flatMap(findInOutbox), ...findInStream(status)];
}

/** The places that may hold such events, and cannot be seen from here, a sentence each. */
export function findUnseen({ outboxes, consumer }: Status): string[] {
  return [
    ...outboxes.flatMap(({ name, backlog }) => (backlog === null ? `No relay reports on the outbox ${name}.` : [])),
    ...('error' in consumer ? [`The consumer cannot be read: ${consumer.error}`] : []),
  ];
}

/**
 * The outboxes that may hold an event of over this age, a sentence each. A relay reports its oldest event as of its
 * heartbeat, so an older heartbeat proves nothing. The outbox `measuredId` is counted here, and needs no report.
 */
export function findOlder(outboxes: OutboxStatus[], seconds: number, measuredId?: string): string[] {
  return outboxes.flatMap((outbox) => {
    const { id, name, relay, heartbeat_age_seconds, oldest_age_seconds } = outbox;
    const isReportOld = id !== measuredId && relay === 'alive' && (heartbeat_age_seconds ?? 0) > seconds;
    if (isReportOld) return [`The relay of the outbox ${name} has not reported yet.`];
    return (oldest_age_seconds ?? 0) > seconds ? findInOutbox(outbox) : [];
  });
}

/**
 * Waits until a writer has read all that was published before the call, and `findOthers` finds nothing either.
 * Later events may go on arriving. It gives the last status, and what was still `left` if the time ran out.
 */
export async function awaitBacklog(
  operator: Operator,
  seconds: number,
  findOthers: (status: Status) => string[] = () => [],
): Promise<{ status: Status; left: string[] }> {
  const calledAt = performance.now();
  const measured = await operator.openOutbox().catch(() => undefined);
  let lastSeq: number | undefined;
  // A status is not read at one instant, so an event may slip past one reading as it moves on.
  for (let wasClear = false; ; await pause(POLL_MS)) {
    const waited = (performance.now() - calledAt) / 1000;
    const status = await readOperatorStatus(operator);
    const { outboxes, stream, consumer } = status;
    if (!('error' in stream)) lastSeq ??= stream.last_seq;
    const isStreamRead = !('error' in consumer) && consumer.acknowledged_seq >= (lastSeq ?? Infinity);
    const left = [
      ...findOlder(outboxes, waited - MARGIN_SECONDS, measured?.id),
      ...(isStreamRead ? [] : findInStream(status)),
      ...findOthers(status),
    ];
    const isClear = left.length === 0;
    if (isClear ? wasClear : performance.now() - calledAt > seconds * 1000) return { status, left };
    wasClear = isClear;
  }
}

import { millis } from '@nats-io/transport-node';
import { DAY } from '../../shared/catalog/time.js';
import { NO_RECIPIENT_REPLAY_DAYS, STREAM_NAME } from '../../shared/contract/constants.js';
import { EventOutcome } from '../../shared/postgres/entities/index.js';
import { COUNT_LIMITS, readWaitingRoom } from '../../shared/status/waiting.js';
import type { Operator } from './operator.js';
import { counted, orMore } from './terminal.js';

/** When the stream's present messages are gone: null if it has no `max_age`. */
type StreamRemains = { until: Date | null } | { error: string };

/** The raw events that an erasure leaves. They are about anybody: Belfry cannot tell which of them mention a person. */
export interface Remains {
  stream: StreamRemains;
  dead_letters: number;
  retrying: number;
  no_recipient: { events: number; until: Date | null };
  /** Scheduled, held and queued events, as far as the status counts them. */
  waiting: number;
}

/** Asks NATS how long the stream keeps messages. An erasure is complete without it, so a failure is only reported. */
async function readStreamRemains(operator: Operator): Promise<StreamRemains> {
  try {
    const { config } = await (await operator.jetStream()).streams.info(STREAM_NAME);
    return { until: config.max_age > 0 ? new Date(Date.now() + millis(config.max_age)) : null };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** Finds out where raw events remain. */
export async function readRemains(operator: Operator): Promise<Remains> {
  const stream = await readStreamRemains(operator);
  const { scheduled, held, queued } = (await readWaitingRoom(await operator.database())).waiting;
  return operator.read(async (em) => {
    const stored = { payload: { $ne: null } };
    const [[newest], events] = await em.findAndCount(
      EventOutcome,
      { ...stored, outcome: 'no_recipient' },
      { orderBy: { recorded_at: 'desc' }, limit: 1 },
    );
    const until = newest ? new Date(newest.recorded_at.getTime() + NO_RECIPIENT_REPLAY_DAYS * DAY) : null;
    return {
      stream,
      dead_letters: await em.count(EventOutcome, { ...stored, outcome: 'dead_letter' }),
      retrying: await em.count(EventOutcome, { ...stored, outcome: 'retrying' }),
      no_recipient: { events, until },
      waiting: scheduled + held + queued,
    };
  });
}

function describeStream(stream: StreamRemains): string {
  if ('error' in stream) return `until its max_age has passed, 7 days by default (NATS did not tell: ${stream.error})`;
  return stream.until
    ? `until ${stream.until.toISOString()} at the latest`
    : 'until it is full, since it has no max_age';
}

/** What remains and until when, for people. */
export function describeRemains({ stream, dead_letters, retrying, no_recipient, waiting }: Remains): string[] {
  const noRecipientEnd = no_recipient.until
    ? `, until the janitor's first pass after ${no_recipient.until.toISOString()}`
    : '';
  return [
    'Their id remains in the marker that stops new notifications, in withdrawals and in the audit. Events about them may remain in:',
    `  The stream, ${describeStream(stream)}`,
    `  Dead letters: ${dead_letters}, until they are replayed or discarded ("belfry dead-letters show --all")`,
    `  Reached nobody: ${counted(no_recipient.events, 'event')}${noRecipientEnd}`,
    `  Scheduled, held and queued events: ${orMore(waiting, COUNT_LIMITS.scheduled)}, until they are written`,
    `  Retries (${retrying}) and outboxes, until they have an outcome`,
    "  Other people's notifications that mention them, until their retention ends",
    '  Backups and logs, for as long as you keep those',
  ];
}

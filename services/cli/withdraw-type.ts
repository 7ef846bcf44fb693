import { randomBytes } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { isSystemType } from '../../shared/catalog/interpret.js';
import { WITHDRAWALS_TYPE } from '../../shared/catalog/selector.js';
import { OPERATOR_EVENT_PREFIX } from '../../shared/contract/constants.js';
import { UsageError } from '../../shared/contract/errors.js';
import { EventOutcome } from '../../shared/postgres/entities/index.js';
import { anchorIn } from '../../shared/postgres/selectors.js';
import { findBacklog, findUnseen, readOperatorStatus } from './backlog.js';
import { EventFeed } from './event-feed.js';
import type { Operator } from './operator.js';
import { withProgress } from './progress.js';
import { Spool } from './spool.js';
import { counted } from './terminal.js';
import { readSpan, type Span } from './times.js';

const BATCH_EVENTS = 5000;

// It leaves out what can never get a row, and what has been withdrawn by its id, so that a second run only does the rest.
// Release 0.1.0 did not record the time of publishing.
const DECLARE_EVENTS = `
  DECLARE events NO SCROLL CURSOR FOR
  SELECT event_id, sum(recipients - coalesce(left_alone, 0))::float AS rows FROM tb_event_outcome
  WHERE type = ? AND tstzrange(?, ?) @> coalesce(published_at, recorded_at) AND (recipients > 0 OR payload IS NOT NULL)
    AND NOT EXISTS (
      SELECT FROM tb_withdrawal AS selector
      WHERE ${anchorIn('selector.subject')} = 'event ' || event_id AND action = 'withdrawal' AND coalesce(of_type, type) = type
        AND num_nonnulls(selector.target_type, selector.tenant, recipient_id) = 0)
  GROUP BY event_id`;

/** The options of `belfry withdraw --type`. */
export interface TypeOptions {
  type: string;
  since: string;
  until?: string | undefined;
  yes?: boolean | undefined;
}

/** The events that are to be withdrawn. */
interface Found extends Span {
  type: string;
  events: number;
  /** The notifications that they have written so far. */
  rows: number;
}

/** Counts the events at one instant, and gives their ids to `keep`, a batch at a time. */
async function findEvents(em: EntityManager, type: string, span: Span, keep: (ids: string[]) => void): Promise<Found> {
  const found = { type, ...span, events: 0, rows: 0 };
  await em.execute('SET LOCAL cursor_tuple_fraction = 1');
  await em.execute(DECLARE_EVENTS, [type, span.since, span.until]);
  for (;;) {
    const batch = await em.execute<{ event_id: string; rows: number }[]>(`FETCH ${BATCH_EVENTS} FROM events`);
    if (batch.length === 0) return found;
    found.events += batch.length;
    for (const { rows } of batch) found.rows += rows;
    keep(batch.map(({ event_id }) => event_id));
  }
}

/** An event also leaves the outbox when it has failed. */
async function checkApplied(operator: Operator, prefix: string): Promise<void> {
  const where = { event_id: { $like: `${prefix}%` }, outcome: { $ne: 'delivered' } } as const;
  const failed = await operator.read((em) => em.findOne(EventOutcome, where, { fields: ['event_id'] }));
  if (!failed) return;
  throw new UsageError(`The writer could not apply every withdrawal. "belfry trace ${failed.event_id}" says why.`);
}

/** Publishes the withdrawals, and waits until a writer has applied them all. */
async function publishWithdrawals(operator: Operator, { type, ...found }: Found, ids: Spool): Promise<void> {
  const prefix = `${OPERATOR_EVENT_PREFIX}${randomBytes(8).toString('hex')}-`;
  const feed = new EventFeed(operator, await operator.servedOutbox(), {
    prefix,
    type: WITHDRAWALS_TYPE,
    noun: 'withdrawal',
    unfinished: (finished) => `Withdrew only ${finished} of ${counted(found.events, 'event')} so far.`,
  });
  const audit = (em: EntityManager): Promise<void> =>
    operator.audit(em, 'withdraw', [{ type, detail: { ...found, withdrawal_id_prefix: prefix } }]);
  await withProgress(operator.terminal.stderr, async (progress) => {
    for (const batch of ids.texts()) {
      await feed.publish(
        JSON.parse(batch),
        (event_ids) => ({ type, event_ids }),
        feed.published === 0 ? audit : undefined,
      );
      progress('Withdrawing', feed.published, found.events);
    }
    await feed.waitUntilLeft(0);
  });
  await checkApplied(operator, prefix);
}

function describe(found: Found & { withdrawn: boolean; backlog: string[] }): string[] {
  const { type, since, until, events, rows, withdrawn, backlog } = found;
  const span = `since ${since.toISOString()}${until ? ` and before ${until.toISOString()}` : ''}`;
  const what = `${counted(events, 'event')} of ${type}, published ${span}, with ${counted(rows, 'notification')}`;
  return [
    withdrawn ? `Withdrew ${what}.` : `Found ${what}.`,
    ...(withdrawn || events === 0 ? [] : ['Nothing was changed; add --yes to withdraw them for good.']),
    ...(backlog.length > 0 ? ['More of them may be on their way. Run this again after "belfry status --wait".'] : []),
    ...backlog.map((place) => `  ${place}`),
  ];
}

/** Runs `belfry withdraw --type`. */
export async function withdrawType(operator: Operator, options: TypeOptions): Promise<void> {
  const { type, yes = false } = options;
  const span = readSpan(options);
  if (isSystemType(type)) await operator.checkNotificationType(type);
  // Read first, so that an event which is in no backlog by then is among those that are found.
  const status = await readOperatorStatus(operator);
  const ids = new Spool();
  try {
    const found = await operator.read((em) =>
      findEvents(em, type, span, (batch) => yes && ids.add(JSON.stringify(batch))),
    );
    // A type that has left the catalog can still be withdrawn, but a misspelt one must not pass for done.
    if (found.events === 0) await operator.checkNotificationType(type);
    else if (yes) await publishWithdrawals(operator, found, ids);
    operator.print({ ...found, withdrawn: yes, backlog: [...findBacklog(status), ...findUnseen(status)] }, describe);
  } finally {
    ids.close();
  }
}

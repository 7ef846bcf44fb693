import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../../shared/contract/errors.js';
import { type Command, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import { counted } from '../terminal.js';
import { DISCARDED_WHILE_HELD } from '../trace/outcome.js';

const BACKLOG_SECONDS = 120;
/** The writer waits for a batch's locks if it meets one of those events again. */
const BATCH_EVENTS = 5000;

const DISCARD_HELD = `
  WITH batch AS MATERIALIZED (
    SELECT event_id, digest FROM tb_event_outcome
    WHERE outcome = 'waiting' AND type = ? AND due_at <= now() AND EXISTS (SELECT FROM tb_hold WHERE tb_hold.type = ?)
    ORDER BY due_at LIMIT ${BATCH_EVENTS} FOR UPDATE
  )
  UPDATE tb_event_outcome
  SET outcome = 'discarded', reason = ?, subject = NULL, payload = NULL, due_at = NULL, written_up_to = NULL
  WHERE (event_id, digest) IN (SELECT * FROM batch)`;

interface Options {
  type: string;
  discard?: boolean;
}

async function hold(operator: Operator, { type }: Options): Promise<void> {
  await operator.checkNotificationType(type);
  const { Hold } = await loadEntities();
  const isNew = await operator.transaction(async (em) => {
    const insert = em.qb(Hold).insert({ type, actor: operator.actor }).onConflict('type').ignore();
    if ((await insert.execute('run')).affectedRows === 0) return false;
    await operator.audit(em, 'hold', [{ type }]);
    return true;
  });
  operator.print({ type, held: true, already: !isNew }, () => [
    `${type} is ${isNew ? 'now' : 'already'} held. Its events wait until "belfry release --type ${type}".`,
  ]);
}

/** Returns whether there was a hold. */
async function endHold(operator: Operator, em: EntityManager, type: string, discarded: number): Promise<boolean> {
  const { Hold } = await loadEntities();
  if ((await em.nativeDelete(Hold, { type })) === 0) return false;
  await operator.audit(em, 'release', [{ type, detail: { discarded } }]);
  return true;
}

/** Whatever reaches the writer after the release is delivered, so the flood's last events must be held first. */
async function awaitHeld(operator: Operator): Promise<void> {
  const { awaitBacklog, findUnseen } = await import('../backlog.js');
  const { status, left } = await awaitBacklog(operator, BACKLOG_SECONDS);
  if (left.length > 0) {
    throw new UsageError(
      `Nothing was discarded, and the hold stays, since more may be on their way. ${left.join(' ')}`,
    );
  }
  for (const place of findUnseen(status)) operator.warn(`${place} Events that wait there will not be discarded.`);
}

/** Each batch commits with its audit, and the last one with the end of the hold. */
async function discardAndRelease(operator: Operator, type: string): Promise<number> {
  const { changeStoredEvents } = await import('../stored-events.js');
  // The retries go first, since one that is tried meanwhile joins the held events.
  let discarded = await changeStoredEvents(operator, 'discard', { outcome: 'retrying', type });
  for (let isLast = false; !isLast; ) {
    isLast = await operator.transaction(async (em) => {
      const values = [type, type, DISCARDED_WHILE_HELD];
      const { affectedRows: events } = await em.execute<{ affectedRows: number }>(DISCARD_HELD, values, 'run');
      if (events > 0) await operator.audit(em, 'discard', [{ type, detail: { events } }]);
      discarded += events;
      if (events === BATCH_EVENTS) return false;
      await endHold(operator, em, type, discarded);
      return true;
    });
  }
  return discarded;
}

async function release(operator: Operator, { type, discard }: Options): Promise<void> {
  const { Hold } = await loadEntities();
  if (discard) {
    const isHeld = (await operator.read((em) => em.count(Hold, { type }))) > 0;
    if (!isHeld)
      throw new UsageError(`${type} is not held, so nothing was discarded. "belfry status" lists the holds.`);
    await awaitHeld(operator);
    const discarded = await discardAndRelease(operator, type);
    return operator.print({ type, released: true, discarded }, () => [
      `Discarded ${counted(discarded, 'event')} and released ${type}. Its scheduled reminders and dead letters stay.`,
    ]);
  }
  const released = await operator.transaction((em) => endHold(operator, em, type, 0));
  // A type that has left the catalog can still be released, but a misspelt one must not pass for released.
  if (!released) await operator.checkNotificationType(type);
  operator.print({ type, released, discarded: 0 }, () => [
    released ? `Released ${type}. Its held events are written in the background.` : `${type} is not held.`,
  ]);
}

/** Declares `belfry hold` and `belfry release`. */
export function addHoldAndRelease(program: Command): void {
  program
    .command('hold')
    .description("make a type's events wait, while all others go on")
    .requiredOption('--type <type>', 'a notification type')
    .operatorOption()
    .jsonOption()
    .operate(hold);
  program
    .command('release')
    .description("end a hold, so that the type's events are written")
    .requiredOption('--type <type>', 'a type that is held')
    .option('--discard', "give up the held events and the type's retries for good, instead of writing them")
    .operatorOption()
    .jsonOption()
    .operate(release);
}

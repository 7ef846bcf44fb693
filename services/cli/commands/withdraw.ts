import { randomUUID } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { LIMITS, OPERATOR_EVENT_PREFIX } from '../../../shared/contract/constants.js';
import { isEventId } from '../../../shared/contract/envelope.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { type Command, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import type { TypeOptions } from '../withdraw-type.js';

/** The event's type, or undefined if it has no outcome. It refuses an event that cannot have notifications. */
async function readType(em: EntityManager, event_id: string): Promise<string | null | undefined> {
  const { EventOutcome } = await loadEntities();
  const outcome = await em.findOne(EventOutcome, { event_id }, { orderBy: { recipients: 'desc' } });
  // Only directory events, erasures, withdrawals and resolutions are delivered without a recipient.
  if (outcome?.outcome === 'delivered' && outcome.recipients === 0) {
    throw new UsageError(`${event_id} is a ${outcome.type} event, which has no notifications to withdraw.`);
  }
  return outcome ? (outcome.type ?? null) : undefined;
}

async function withdrawEvent(operator: Operator, event_id: string): Promise<void> {
  if (!isEventId(event_id)) throw new UsageError(`An event id is 1 to ${LIMITS.eventIdLength} printable characters.`);
  const { WITHDRAWAL_TYPE } = await import('../../../shared/catalog/selector.js');
  const withdrawal_id = `${OPERATOR_EVENT_PREFIX}${randomUUID()}`;
  const withdrawal = { event_id: withdrawal_id, type: WITHDRAWAL_TYPE, data: JSON.stringify({ event_id }) };
  const known = await operator.publish([withdrawal], async (em) => {
    const type = await readType(em, event_id);
    await operator.audit(em, 'withdraw', [{ event_id, type, detail: { withdrawal_id } }]);
    return type !== undefined;
  });
  operator.print({ event_id, withdrawal_id, known }, () => [
    `Published the withdrawal of ${event_id}, as the event ${withdrawal_id}.`,
    ...(known ? [] : ['No event with that id has an outcome, so check its spelling. One that comes later is hidden.']),
    '"belfry trace" of either id shows when a writer has applied it.',
  ]);
}

async function withdraw(operator: Operator, eventId: string | undefined, options: Partial<TypeOptions>): Promise<void> {
  const { type, since, until } = options;
  if (eventId !== undefined && (type ?? since ?? until) === undefined) return withdrawEvent(operator, eventId);
  if (eventId !== undefined || type === undefined || since === undefined) {
    throw new UsageError('Give either an event id, or --type and --since.');
  }
  const { withdrawType } = await import('../withdraw-type.js');
  await withdrawType(operator, { ...options, type, since });
}

/** Declares `belfry withdraw`. */
export function addWithdraw(program: Command): void {
  program
    .command('withdraw')
    .description("hide the notifications of an event, or of a type's events, from every recipient, for good")
    .argument('[event_id]')
    .option('--type <type>', 'the events of this type that were published from --since on')
    .option('--since <time>', 'a time with its zone, or an age such as 30m or 2h')
    .option('--until <time>', 'and before this time')
    .option('--yes', 'with --type: do it; without this, only count')
    .operatorOption()
    .jsonOption()
    .operate(withdraw);
}

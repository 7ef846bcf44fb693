import { randomUUID } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { LIMITS, OPERATOR_EVENT_PREFIX } from '../../../shared/contract/constants.js';
import { isEventId } from '../../../shared/contract/envelope.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { type Command, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';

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

async function withdraw(operator: Operator, event_id: string): Promise<void> {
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

/** Declares `belfry withdraw`. */
export function addWithdraw(program: Command): void {
  program
    .command('withdraw')
    .description("hide an event's notifications from every recipient, for good")
    .argument('<event_id>')
    .operatorOption()
    .jsonOption()
    .operate(withdraw);
}

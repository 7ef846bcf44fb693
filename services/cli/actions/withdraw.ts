import { randomUUID } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { WITHDRAWAL_TYPE } from '../../../shared/catalog/withdrawal.js';
import { LIMITS } from '../../../shared/contract/constants.js';
import { isEventId } from '../../../shared/contract/envelope.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { outboxSetting } from '../../../shared/postgres/client/database.js';
import { EventOutcome, OutboxEvent } from '../../../shared/postgres/entities/index.js';
import { outboxMigrations } from '../../../shared/postgres/migrate/files.js';
import { checkSchema } from '../../../shared/postgres/migrate/schema-check.js';
import { type AuditedOptions, audit } from '../audit.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

/** The event's type, or undefined if it has no outcome. It refuses an event that cannot have notifications. */
async function readType(em: EntityManager, event_id: string): Promise<string | null | undefined> {
  const outcome = await em.findOne(EventOutcome, { event_id }, { orderBy: { recipients: 'desc' } });
  // Only directory events and withdrawals are delivered without a recipient.
  if (outcome?.outcome === 'delivered' && outcome.recipients === 0) {
    throw new UsageError(`${event_id} is a ${outcome.type} event, which has no notifications to withdraw.`);
  }
  return outcome ? (outcome.type ?? null) : undefined;
}

/** Runs `belfry withdraw`. */
export async function withdraw(event_id: string, options: AuditedOptions): Promise<void> {
  if (!isEventId(event_id)) throw new UsageError(`An event id is 1 to ${LIMITS.eventIdLength} printable characters.`);
  const settings = operatorSettings();
  const schema = settings.get('OUTBOX_SCHEMA');
  const withdrawal_id = `withdrawal-${randomUUID()}`;
  const withdrawal = { event_id: withdrawal_id, type: WITHDRAWAL_TYPE, data: JSON.stringify({ event_id }) };
  const publish = (em: EntityManager): Promise<unknown> => em.insert(OutboxEvent, withdrawal, { schema });

  const known = await withSchema(settings, async (database) => {
    const isOutboxHere = outboxSetting(settings) === database.setting;
    if (isOutboxHere) await checkSchema(database, outboxMigrations(schema));
    return database.transaction(async (em) => {
      const type = await readType(em, event_id);
      await audit(em, options, 'withdraw', [{ event_id, type, detail: { withdrawal_id } }]);
      // With an outbox elsewhere, the audit commits just after the withdrawal, and not at all if that fails.
      if (isOutboxHere) await publish(em);
      else
        await withSchema(
          settings,
          (outbox) => outbox.transaction(publish),
          'OUTBOX_DATABASE_URL',
          outboxMigrations(schema),
        );
      return type !== undefined;
    });
  });
  printReport({ event_id, withdrawal_id, known }, options, () => [
    `Published the withdrawal of ${event_id}, as the event ${withdrawal_id}.`,
    ...(known ? [] : ['No event with that id has an outcome, so check its spelling. One that comes later is hidden.']),
    '"belfry trace" of either id shows when a writer has applied it.',
  ]);
}

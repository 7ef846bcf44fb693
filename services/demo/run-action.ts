import { type BelfryEvent, publish } from 'belfry/producer';
import pg from 'pg';
import type { Action, ActionResult, Language } from './cast.js';
import { inTransaction } from './database.js';
import { setLanguage } from './directory.js';
import { TRANSACTIONS } from './transactions.js';
import { USER_TEXT } from './user-text.js';

const CHECK_VIOLATION = '23514';

/** Runs one business transaction, and says how it ended. */
export async function runAction(pool: pg.Pool, action: Action, language: Language): Promise<ActionResult> {
  const events: ActionResult['events'] = [];
  try {
    await inTransaction(pool, async (tx) => {
      // Another tab may have chosen the other language since this page set its own.
      await setLanguage(tx, language);
      async function publishAndRecord(event: BelfryEvent): Promise<void> {
        await publish(tx, event);
        events.push({ event_id: event.event_id, type: event.type });
      }
      await TRANSACTIONS[action]({ tx, userText: USER_TEXT[language], publish: publishAndRecord });
    });
    return { committed: true, events };
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.code === CHECK_VIOLATION) return { committed: false, events };
    throw error;
  }
}

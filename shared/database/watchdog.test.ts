import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../test/support/database.js';
import { Settings } from '../runtime/settings.js';
import { Database } from './database.js';

test('a slow statement is not given up because this process was too busy to ask after it', async () => {
  const { url, drop } = await createDatabase();
  const database = new Database(new Settings({ DATABASE_URL: url }));
  onTestFinished(() => database.close().then(drop));
  await database.query('SELECT 1');
  const slow = database.query('SELECT 1 AS one FROM pg_sleep(4)');
  // Just after the probe has begun, and for longer than it may take.
  setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500), 1500);
  expect(await slow).toEqual([{ one: 1 }]);
});

import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { createInterpreter } from '../../shared/catalog/interpret.js';
import { readMessage } from '../../shared/contract/message.js';
import { refund } from '../../test/support/events.js';
import { WriterMetrics } from './metrics.js';
import { WRITE_NOTIFICATIONS } from './sql/write-notifications.js';
import { Writer } from './writer.js';

const catalog = buildCatalog();

function attemptAt(event) {
  const message = readMessage(`belfry.events.${event.type}`, Buffer.from(JSON.stringify(event)));
  return { message, published: { at: 0, seq: 0 }, number: 1, crashes: 0, from: 'stream' };
}

test('sends a batch only after the one before it is written, and before that one is reported as finished', async () => {
  const answerWrite = [];
  const database = {
    async query(statement) {
      // As pg's pool, which lends a connection only after all pending promises have run.
      await new Promise((resolve) => process.nextTick(resolve));
      if (statement.text !== WRITE_NOTIFICATIONS) return [];
      return new Promise((resolve) => answerWrite.push(() => resolve([{ delivered: [0] }])));
    },
  };
  const metrics = new WriterMetrics(new Registry(), catalog);
  const writer = new Writer({ database, metrics, interpreter: createInterpreter(catalog), retryDelays: [1] });

  const first = await writer.start([attemptAt(refund('first'))], 1);
  await writer.start([attemptAt(refund('second'))], 1);
  await new Promise(setImmediate);
  expect(answerWrite).toHaveLength(1);

  answerWrite[0]();
  await first.finished;
  expect(answerWrite).toHaveLength(2);
});

import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import pg from 'pg';
import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { entry, field } from '../../shared/catalog/index.js';
import { createInterpreter } from '../../shared/catalog/interpret.js';
import { readMessage } from '../../shared/contract/message.js';
import { WriterMetrics } from './metrics.js';
import { Writer } from './writer.js';

function batchOf(event_id) {
  const event = { event_id, type: 'refund.approved', data: { refund_id: 1, amount_fen: 1, applicant_id: 1 } };
  const message = readMessage('belfry.events.refund.approved', Buffer.from(JSON.stringify(event)));
  return [{ message, published: { at: 0, seq: 1 }, number: 1 }];
}

test('only a few statements of a batch are translated ahead of the one that is being written', async () => {
  const [events, members] = [60, 400];
  // On a busy machine, an event may be interrupted and translated again.
  const translated = new Set();
  let [written, mostAhead] = [0, 0];
  const comment = entry({
    category: 'system',
    severity: 'info',
    label: { en: 'Comment' },
    data: { n: field.id() },
    recipients: () => ({ groups: ['world'] }),
    text: {
      en: () => ({ title: 'Comment', body: 'Hello' }),
      de: ({ n }) => ({ title: 'Kommentar', body: `${translated.add(n).size}` }),
    },
  });
  // One large group, each of whose members has a variant of their own.
  const tallies = Intl.supportedValuesOf('timeZone')
    .slice(0, members)
    .map((zone) => ({ kind: 'account', variant: `de ${zone}`, size: 1 }));
  const database = {
    async query(statement, values) {
      if (statement.text?.includes('tb_hold')) return [];
      if (!(statement.text ?? statement).includes('INSERT INTO tb_notification'))
        return [{ group_key: 'group:world', tallies, members: tallies.map((_, n) => `account ${n}`).join('\x7f') }];
      mostAhead = Math.max(mostAhead, translated.size - written);
      written += new Set(JSON.stringify(values).match(/comment-\d+/g)).size;
      return [{ delivered: [], no_recipient: [] }];
    },
  };
  const catalog = buildCatalog({ entries: { comment } });
  const interpreter = createInterpreter(catalog, { locale: 'en', timeZone: 'UTC' });
  const attempts = Array.from({ length: events }, (_, n) => {
    const payload = JSON.stringify({ event_id: `comment-${n}`, type: 'comment', data: { n: n + 1 } });
    return {
      message: readMessage('belfry.events.comment', Buffer.from(payload)),
      published: { at: 0, seq: n },
      number: 1,
    };
  });
  const writer = new Writer({
    database,
    interpreter,
    metrics: new WriterMetrics(new Registry(), catalog),
    retryDelays: [1],
  });
  await (await writer.start(attempts, 5)).finished;
  expect([translated.size, written]).toEqual([events, events]);
  expect(mostAhead * members).toBeLessThan(10_000);
});

test('a batch is sent only after the one before it, and not at all if that one fails', async () => {
  const sent = [];
  const outage = new AbortController();
  const database = {
    async query(statement, values) {
      if (!statement.text?.includes('INSERT INTO tb_notification')) return [];
      sent.push(values[0]);
      await once(outage.signal, 'abort');
      throw new Error('gone');
    },
  };
  const catalog = buildCatalog();
  const interpreter = createInterpreter(catalog);
  const writer = new Writer({ database, interpreter, metrics: new WriterMetrics(new Registry(), catalog) });
  const first = await writer.start(batchOf('first'), 5);
  const second = await writer.start(batchOf('second'), 5);
  await setImmediate();
  outage.abort();
  await Promise.all([first, second].map(({ finished }) => expect(finished).rejects.toThrow('gone')));
  expect(sent).toEqual(['{"first"}']);
});

test('an unusable field is counted once, although its batch is halved', async () => {
  const refusal = Object.assign(new pg.DatabaseError('refused', 0, 'error'), { code: '22001' });
  let refused = false;
  const database = {
    async query(statement) {
      if (!(statement.text ?? statement).includes('INSERT INTO tb_directory_recipient')) return [];
      if (refused) return [{ delivered: [0] }];
      refused = true;
      throw refusal;
    },
  };
  const [catalog, registry] = [buildCatalog(), new Registry()];
  const metrics = new WriterMetrics(registry, catalog);
  const attempts = ['Mars/Olympus', 'UTC'].map((time_zone, n) => {
    const data = { account_id: n + 1, version: 1, enabled: true, time_zone };
    const payload = JSON.stringify({ event_id: `snapshot-${n}`, type: 'directory.account.changed', data });
    const message = readMessage('belfry.events.directory.account.changed', Buffer.from(payload));
    return { message, published: { at: 0, seq: n }, number: 1 };
  });
  await (await new Writer({ database, interpreter: createInterpreter(catalog), metrics }).start(attempts, 5)).finished;
  expect(refused).toBe(true);
  expect(await registry.metrics()).toContain('belfry_directory_unusable_fields_total{field="time_zone"} 1');
});

test('the next batch has been sent by the time that the one before it is reported as finished', async () => {
  const answerWrite = [];
  const database = {
    async query(statement) {
      // As pg's pool, which lends a connection only after all pending promises have run.
      await new Promise((resolve) => process.nextTick(resolve));
      if (!statement.text?.includes('INSERT INTO tb_notification')) return [];
      return new Promise((resolve) => answerWrite.push(() => resolve([{ delivered: [0] }])));
    },
  };
  const catalog = buildCatalog();
  const interpreter = createInterpreter(catalog);
  const writer = new Writer({ database, interpreter, metrics: new WriterMetrics(new Registry(), catalog) });
  const first = await writer.start(batchOf('first'), 5);
  await writer.start(batchOf('second'), 5);
  await setImmediate();
  expect(answerWrite).toHaveLength(1);

  answerWrite[0]();
  await first.finished;
  expect(answerWrite).toHaveLength(2);
});

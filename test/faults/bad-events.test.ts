import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { nanos } from '@nats-io/transport-node';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { count, publishMany, recipientsOf, refund, report } from '../support/events.js';
import { runCli, spawnService } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';
import { startStack } from '../support/stack.js';
import { editConsumer, LOSSES, publishRaw } from './broker.js';
import { Replicas } from './fleet.js';

const CATALOG = `
  import { builtIn, defineCatalog, entry } from '${pathToFileURL(join(ROOT, 'dist/shared/catalog/index.js'))}';
  const doing = (recipients) => entry({ ...builtIn['refund.rejected'], recipients });
  export default defineCatalog({
    entries: {
      'bad.throws': doing((data) => { throw new Error(data.reason); }),
      'bad.loops': doing(() => { for (;;); }),
      'bad.kills': doing(() => process.kill(process.pid, 'SIGKILL')),
      'bulk.kills': entry({
        ...builtIn['refund.rejected'],
        bulk: true,
        text: { en: (data) => (data.refund_id === 'poison' ? process.kill(process.pid, 'SIGKILL') : { title: 'Good', body: null }) },
      }),
    },
  });`;

/** A relay, and writers that start once the consumer has the given settings. */
async function start(consumer: object, writers = 1, env = { RETRY_DELAYS: '0.1' }) {
  const stack = await startStack({ services: ['outbox-relay'] });
  const path = join(tempFolder(), 'catalog.mjs');
  writeFileSync(path, CATALOG);
  await editConsumer(stack.nats, consumer);
  const fleet = new Replicas(
    'notification-writer',
    { ...stack.env, ...env, CATALOG: path, LEASE_SECONDS: '1' },
    writers,
  );
  onTestFinished(async () => {
    await fleet.stop();
    await stack.stop();
  });
  await fleet.ready();
  const reasons = async () =>
    Object.fromEntries((await report(stack, 'dead-letters', 'list')).map((letter) => [letter.event_id, letter.reason]));
  const deadLetters = () => count(stack, "tb_event_outcome WHERE outcome = 'dead_letter'");
  return { stack, fleet, reasons, deadLetters };
}

test('20,000 bad events, far more than max_ack_pending, hold up no good one and each end once', async () => {
  const { stack, deadLetters } = await start({ max_ack_pending: 1000, max_deliver: 5 }, 2, { RETRY_DELAYS: '3600,0' });
  await stack.database.query(`
    SELECT count(belfry_publish('event-' || n, CASE WHEN n % 201 = 0 THEN 'refund.approved' ELSE 'no.such.type' END,
      '{"refund_id": 1, "amount_fen": 1, "applicant_id": 1}')) FROM generate_series(1, 20100) AS n`);
  await expect.poll(() => count(stack, 'tb_notification')).toBe(100);
  await stack.drained();
  expect(await deadLetters()).toBe(0);
  await stack.database.query("UPDATE tb_event_outcome SET due_at = now() WHERE outcome = 'retrying'");
  await expect.poll(deadLetters, { timeout: 200_000, interval: 500 }).toBe(20_000);
  expect(await count(stack, "tb_audit_event WHERE action = 'event.dead_lettered'")).toBe(20_000);
  expect(await report(stack, 'trace', 'event-1')).toMatchObject({ outcome: 'dead_letter', attempts: 5 });
}, 300_000);

test('an entry that throws, a row that is refused and a missing field each fail alone', async () => {
  const { stack, fleet, reasons, deadLetters } = await start({ max_deliver: 2 });
  await stack.database.query("ALTER TABLE tb_notification ADD CONSTRAINT picky CHECK (recipient_id <> 'refused')");
  const good = (n: number) => refund(`good-${n}`);
  const secret = { reason: 'private words' };
  await stack.publish(
    good(1),
    { ...refund('throws', '7', secret), type: 'bad.throws' },
    good(2),
    refund('refused', 'refused', secret),
    good(3),
    refund('missing', null, secret),
    good(4),
  );
  await expect.poll(deadLetters).toBe(3);
  expect(await count(stack, 'tb_notification')).toBe(4);
  const why = await reasons();
  expect(why).toEqual({
    throws: expect.stringContaining('threw an error in recipients()'),
    refused: expect.stringContaining('picky'),
    missing: expect.stringContaining('applicant_id'),
  });
  const logs = fleet.processes[0]?.output();
  expect(logs).toContain('"event_id":"missing"');
  expect(logs).toContain('catalog.mjs:');
  expect(logs + JSON.stringify(why)).not.toContain('private words');

  // The cause is fixed, and the replay is asked for more than once.
  await stack.database.query('ALTER TABLE tb_notification DROP CONSTRAINT picky');
  const replays = await Promise.all([1, 2, 3].map(() => stack.cli(['replay', 'refused'])));
  expect(replays.map((replay) => replay.code)).toEqual([0, 0, 0]);
  await expect.poll(() => recipientsOf(stack, 'refused')).toEqual(['refused']);

  expect(await report(stack, 'replay', '--all')).toEqual({ replayed: 2 });
  await expect.poll(deadLetters).toBe(2);
  expect((await stack.cli(['dead-letters', 'discard'])).stderr).toContain('--all');
  expect(await report(stack, 'dead-letters', 'discard', '--type', 'bad.throws')).toEqual({ discarded: 1 });
  expect(await count(stack, "tb_audit_event WHERE action = 'operator.discard' AND event_id = 'throws'")).toBe(1);

  // Reading the whole stream again changes nothing.
  await LOSSES['the consumer is deleted']?.(stack.nats);
  await stack.publish(good(5));
  await stack.drained();
  expect(Object.keys(await reasons())).toEqual(['missing']);
  expect(await report(stack, 'trace', 'throws')).toMatchObject({ outcome: 'dead_letter', discarded: true });
  expect((await stack.cli(['replay', 'throws'])).stderr).toContain('discarded');
  expect(await count(stack, 'tb_notification')).toBe(6);
});

test('an event that kills the writer every time ends as a dead letter, and its neighbours arrive', async () => {
  const { stack, fleet, reasons, deadLetters } = await start({ ack_wait: nanos(2000) }, 2);
  const neighbours = Array.from({ length: 200 }, (_, n) => refund(`good-${n}`));
  await stack.publish(...neighbours.toSpliced(100, 0, { ...refund('poison'), type: 'bad.kills' }));
  await publishRaw(stack.nats, 'bad.kills', JSON.stringify({ ...refund('direct-poison'), type: 'bad.kills' }));
  await expect.poll(deadLetters, { timeout: 150_000 }).toBe(2);
  await expect.poll(() => count(stack, 'tb_notification')).toBe(200);
  expect(await reasons()).toEqual({
    poison: expect.stringContaining('died'),
    'direct-poison': expect.stringContaining('died'),
  });

  // Reading the stream again does not try it again.
  await fleet.ready();
  const deaths = fleet.deaths.length;
  await LOSSES['the consumer is deleted']?.(stack.nats);
  await publishMany(stack, 'after-', 1);
  await stack.drained();
  expect(fleet.deaths).toHaveLength(deaths);
}, 240_000);

test('so does one that kills the writer only after it has waited', async () => {
  const { stack, reasons, deadLetters } = await start({}, 2);
  const bulk = (id: string) => ({ ...refund(id, '7', { refund_id: id }), type: 'bulk.kills' });
  await stack.publish(...Array.from({ length: 60 }, (_, n) => bulk(n === 30 ? 'poison' : `good-${n}`)));
  await expect.poll(deadLetters, { timeout: 100_000 }).toBe(1);
  await expect.poll(() => count(stack, 'tb_notification')).toBe(59);
  expect(await reasons()).toEqual({ poison: expect.stringContaining('died') });
});

test('what cannot be read is a dead letter at once, with its reason', async () => {
  const { stack, fleet, reasons, deadLetters } = await start({});
  const { type, data } = refund('');
  await stack.publish(
    refund('oversized', '7', { reason: 'x'.repeat(300_000) }),
    refund('huge', '7', { reason: 'x'.repeat(20_000_000) }),
    { event_id: 'space', type: 'two words', data },
    { event_id: 'wildcard', type: 'refund.>', data },
    { event_id: 'long', type: 'x'.repeat(50_000), data },
    { event_id: 'no-type', type: null, data },
    { event_id: 'not-json', type, data: '{"refund_id": ' },
    { event_id: 'smuggled', type, data: `${JSON.stringify(data)}, "event_id": "other"` },
    { event_id: 'deep', type, data: `{"a": ${'['.repeat(10_000)}${']'.repeat(10_000)}}` },
    refund('i'.repeat(5000)),
    { event_id: null, type, data },
    refund('good'),
  );
  await publishRaw(stack.nats, 'refund.approved', JSON.stringify(refund('wrong-subject')));
  await publishRaw(stack.nats, 'refund.approved', Uint8Array.of(0xff, 0, 0xfe));
  await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund('wrong-subject')));
  await expect.poll(deadLetters).toBe(13);
  await stack.drained();
  const saying = (words: string) => expect.stringContaining(words);
  const why = await reasons();
  expect(why).toMatchObject({
    oversized: saying('256 KiB'),
    huge: saying('256 KiB'),
    space: saying('type must'),
    wildcard: saying('type must'),
    long: saying('type must'),
    'no-type': saying('type must'),
    'not-json': saying('data is not valid JSON'),
    smuggled: saying('data is not valid JSON'),
    deep: saying('nested'),
    'wrong-subject': saying('subject'),
  });
  expect(Object.keys(why).filter((id) => id.startsWith('unreadable~'))).toHaveLength(2);
  expect((await report(stack, 'trace', 'i'.repeat(5000))).reason).toContain('event_id must');

  expect(await report(stack, 'replay', '--all')).toEqual({ replayed: 13 });
  await expect.poll(deadLetters).toBe(13);
  expect(await reasons()).toEqual(why);
  await expect.poll(() => count(stack, 'tb_notification')).toBe(2);
  expect(fleet.deaths).toEqual([]);
});

test("a dead letter's text reaches the terminal masked, and with no escape sequence", async () => {
  const { stack, deadLetters } = await start({ max_deliver: 1 });
  const data =
    '{"note": "\\u001b[2J\u009b\u202e visible", "password": "hunter2", "lines": "pwd: a1b2c3\\ntoken: d4e5f6", "a": "\\u5bc6\\u7801\\uff1aswordfish", "b": "https:\\/\\/x.example\\/s?k=1"}';
  await stack.publish(
    { event_id: 'shown', type: 'no.such.type', data },
    { event_id: 'raw\u001b[2J', type: 'a', data: '\u001b]0;title\u0007' },
  );
  await expect.poll(deadLetters).toBe(2);
  for (const args of [['show', '--all'], ['show', '--all', '--json'], ['list']]) {
    const { stdout } = await stack.cli(['dead-letters', ...args]);
    expect(stdout).toContain(args[0] === 'show' ? 'visible' : 'shown');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]|hunter2|d4e5f6|swordfish|x\.example/u);
  }
  expect((await stack.cli(['trace', 'shown'])).stdout).not.toContain('visible');
});

test('an entry that loops fails its event alone, at once, and the writer still stops when asked', async () => {
  const { stack, fleet, reasons, deadLetters } = await start({}, 1, { RETRY_DELAYS: '3600' });
  await stack.publish(refund('before'), { ...refund('loops'), type: 'bad.loops' }, refund('after'));
  await expect.poll(deadLetters).toBe(1);
  expect(await reasons()).toEqual({ loops: expect.stringContaining('loop') });
  expect(await count(stack, 'tb_notification')).toBe(2);
  expect(fleet.processes[0]?.output()).toContain('"event_id":"loops"');
  expect((await fleet.end(0, 'SIGTERM')).code).toBe(0);
});

test('a bad event ends under a consumer whose max_deliver is unlimited', async () => {
  const { stack, deadLetters } = await start({ max_deliver: -1 });
  await stack.publish(refund('missing', null));
  await expect.poll(deadLetters).toBe(1);
  expect(await report(stack, 'trace', 'missing')).toMatchObject({ attempts: 5 });
});

test('bytes that are not UTF-8, in a database that takes any, do not block its outbox', async () => {
  const { stack, deadLetters } = await start({});
  const url = new URL(`${stack.database.url}_ascii`);
  await stack.database.query(
    `CREATE DATABASE ${url.pathname.slice(1)} TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C'`,
  );
  const env = { ...stack.env, OUTBOX_DATABASE_URL: url.href };
  await runCli(['migrate', '--outbox-only'], { env });
  const business = new pg.Client(url.href);
  await business.connect();
  await business.query(`
    SELECT belfry_publish('long-type', repeat('南', 400), '{}'),
      belfry_publish('raw', 'refund.rejected', E'{"refund_id": 1, "amount_fen": 1, "applicant_id": 7, "reason": "南\\xff"}')`);
  await business.end();
  stack.services.ascii = spawnService('outbox-relay', env);
  await expect.poll(() => count(stack, "tb_notification WHERE body LIKE '%南\ufffd%'")).toBe(1);
  expect(await deadLetters()).toBe(1);
});

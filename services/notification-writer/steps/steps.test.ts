import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { buildCatalog } from '../../../shared/catalog/catalog.js';
import { entry, field } from '../../../shared/catalog/index.js';
import { createInterpreter } from '../../../shared/catalog/interpret.js';
import { readMessage } from '../../../shared/contract/message.js';
import { Failures } from '../failures.js';
import { interpret } from './1-interpret.js';
import { cut } from './2-cut.js';
import { address } from './3-audience.js';
import { translate } from './4-translate.js';
import { store } from './5-store.js';

const ping = entry({
  category: 'system',
  severity: 'info',
  label: { en: 'Ping' },
  data: { to: field.ids().optional(), group: field.id().optional(), loop: field.flag().optional() },
  recipients: (data) => {
    while (data.loop);
    return { accounts: data.to, groups: [data.group] };
  },
  text: {
    en: () => ({ title: 'Ping', body: 'Hello' }),
    de: () => ({ title: 'Ping', body: 'Hallo' }),
    fr: () => ({ title: 'Ping', body: '' }),
  },
});
const interpreter = createInterpreter(buildCatalog({ entries: { ping } }), { locale: 'en', timeZone: 'UTC' });

const reading = { interpreter, heldTypes: [] };

const attempt = (event_id, type, data, number = 1) => ({
  message: readMessage(`belfry.events.${type}`, Buffer.from(JSON.stringify({ event_id, type, data }))),
  published: { at: 0, seq: 0 },
  number,
  crashes: 0,
  from: 'stream',
});
const pingTo = (id, ...to) => attempt(id, 'ping', { to });
const account = (id, account_id, more = {}) =>
  attempt(id, 'directory.account.changed', { account_id, version: 1, enabled: true, ...more });
const newFailures = () => new Failures({ maxAttempts: 4, delays: [1, 5] });
const interpreted = (...attempts) => interpret(reading, attempts, newFailures());
const ids = (events) => events.map((event) => event.attempt.message.event_id);
const failed = (failures) => failures.all.map(({ message, retryIn }) => [message.event_id, retryIn]);

describe('interpret', () => {
  test('tells the three kinds of event apart', async () => {
    const withdrawal = attempt('w', 'notification.withdrawn', { event_id: 'n' });
    expect(await interpreted(pingTo('n', 1), account('d', 1), withdrawal)).toMatchObject([
      { text: { body: 'Hello' } },
      { changes: [{ kind: 'recipient', id: '1' }] },
      { action: 'withdrawal', selector: { event_id: 'n' } },
    ]);
  });

  test('retries a bad event by the delays, but not at its last attempt, nor an unreadable one', async () => {
    const failures = newFailures();
    const unknown = [1, 2, 3, 4].map((number) => attempt(`try-${number}`, 'no.such', {}, number));
    const events = await interpret(reading, [...unknown, attempt('list', 'ping', []), pingTo('good', 1)], failures);
    expect(ids(events)).toEqual(['good']);
    expect(failed(failures)).toEqual([
      ['try-1', 1],
      ['try-2', 5],
      ['try-3', 5],
      ['try-4', undefined],
      ['list', undefined],
    ]);
  });

  test('stops an entry that loops, and goes on with its neighbours', async () => {
    const failures = newFailures();
    const attempts = [pingTo('before', 1), attempt('loops', 'ping', { loop: true }), pingTo('after', 1)];
    expect(ids(await interpret(reading, attempts, failures))).toEqual(['before', 'after']);
    expect(failed(failures)).toEqual([['loops', undefined]]);
  });
});

describe('cut', () => {
  /** A directory in which account 9 is in the group g, and account 8 is too and has a snapshot with no news. */
  const directory = {
    query: async (_text, [snapshots]) =>
      JSON.parse(snapshots).map(({ id, enabled }) => ({
        groupKeys: ['8', '9'].includes(id) ? ['group:g'] : [],
        isSame: id === '8' && enabled,
      })),
  };
  const segments = async (...attempts) =>
    (await cut(directory, await interpreted(...attempts))).map(({ changes, selections, notifications }) =>
      ids([...changes, ...selections, ...notifications]).join(),
    );
  const member = (id, group, account_id = 9) =>
    attempt(id, 'directory.member.changed', { group, account_id, version: 1, member: true });
  const toGroup = attempt('n', 'ping', { group: 'g' });

  test('lets a directory event overtake only the notifications that it cannot affect', async () => {
    expect(await segments(pingTo('n1', 1), account('d2', 2), pingTo('n2', 2), account('d1', 1))).toEqual([
      'd2,n1,n2',
      'd1',
    ]);
    expect(await segments(toGroup, member('other', 'h'), member('same', 'g'))).toEqual(['other,n', 'same']);
    expect(await segments(toGroup, account('outsider', 1), account('member', 9))).toEqual(['outsider,n', 'member']);
  });

  test('follows what the batch itself has changed', async () => {
    expect(await segments(member('joins', 'g', 1), toGroup, account('new', 1))).toEqual(['joins,n', 'new']);
    expect(await segments(toGroup, account('same', 8))).toEqual(['same,n']);
    expect(await segments(account('off', 8, { enabled: false }), toGroup, account('on', 8))).toEqual(['off,n', 'on']);
  });

  test('lets no erasure overtake a notification', async () => {
    const erasure = attempt('e', 'directory.account.erased', { account_id: 1 });
    expect(await segments(pingTo('n1', 2), erasure, pingTo('n2', 1))).toEqual(['n1', 'e,n2']);
  });

  test('drops a repeat, and parts two contents of one id', async () => {
    expect(await segments(pingTo('a', 1), pingTo('a', 1), pingTo('b', 1), pingTo('a', 2))).toEqual(['a,b', 'a']);
  });

  test('keeps the last published of the repeats of a directory event, whichever comes last', async () => {
    const again = { ...account('x', 1), published: { at: 0, seq: 2 } };
    const [{ changes }] = await cut(
      directory,
      await interpreted(account('x', 1), account('y', 1, { roles: ['r'] }), again, account('x', 1)),
    );
    expect(changes.map((event) => event.attempt.published.seq)).toEqual([2, 0]);
  });
});

describe('audience and translate', () => {
  const people = [
    { kind: 'account', id: 'de', variant: 'de ' },
    { kind: 'account', id: 'fr', variant: 'fr ' },
    { kind: 'account', id: 'gb', variant: 'en-GB Europe/London' },
    { kind: 'account', id: 'off', inactive: 'disabled' },
    { kind: 'personal_customer', id: 'plain', inactive: 'deleted' },
  ];
  const database = { query: async () => [{ people }] };

  test('skip the inactive, and keep only the texts that differ from the default', async () => {
    const failures = newFailures();
    const {
      parts: [addressed],
    } = await address(database, await interpreted(pingTo('n', 'de', 'gb', 'off', 'plain')), failures);
    const [{ recipients, translations }] = await translate(addressed, failures);
    expect(recipients.listed.map(({ id }) => id)).toEqual(['de', 'gb', 'plain']);
    expect(recipients.skipped).toEqual([{ kind: 'account', id: 'off', reason: 'disabled' }]);
    expect(translations).toEqual({ 'de ': { title: 'Ping', body: 'Hallo' } });
  });

  test('bound the rows of a statement without dividing an event', async () => {
    const people = (count) => Array.from({ length: count }, (_, n) => n + 1);
    const attempts = [1000, 1000, 1000, 1000, 900, 100, 1, 1].map((count, n) => pingTo(`n${n}`, ...people(count)));
    const { parts } = await address(database, await interpreted(...attempts), newFailures());
    expect(Array.from(parts, (part) => part.length)).toEqual([6, 2]);
  });

  test('fail only the event that needs a broken template', async () => {
    const failures = newFailures();
    const {
      parts: [addressed],
    } = await address(database, await interpreted(pingTo('bad', 'fr', 'de'), pingTo('good', 'de')), failures);
    expect(ids(await translate(addressed, failures))).toEqual(['good']);
    expect(failed(failures)).toEqual([['bad', 1]]);
  });
});

describe('store', () => {
  const attempts = ['a', 'b', 'bad', 'c', 'd'].map((id) => pingTo(id, 1));

  async function storeRefusing(error) {
    const delivered = [];
    const failures = newFailures();
    const metrics = {
      countFinished: (_outcome, attempts) => delivered.push(...attempts.map((it) => it.message.event_id)),
    };
    const write = async (_database, batch) => {
      if (ids(batch).includes('bad')) throw error;
      return { delivered: [...batch.keys()], no_recipient: [] };
    };
    const startOver = (half) =>
      store(
        { metrics, failures, startOver },
        write,
        half.map((attempt) => ({ attempt })),
      );
    await startOver(attempts);
    return { delivered, reasons: failures.all.map(({ reason }) => reason) };
  }

  test('halves a batch until the refused event is alone, and does not quote the server', async () => {
    const refusal = Object.assign(new pg.DatabaseError('the row', 0, 'error'), { code: '23514', constraint: 'picky' });
    expect(await storeRefusing(refusal)).toEqual({
      delivered: ['a', 'b', 'c', 'd'],
      reasons: ['The database refused the event with SQLSTATE 23514 at picky.'],
    });
  });

  test('blames no event for any other error', async () => {
    await expect(storeRefusing(new Error('outage'))).rejects.toThrow('outage');
  });
});

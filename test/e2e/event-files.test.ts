import { truncateSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runCliProcess, spawnCli } from '../support/processes.js';
import { account, alert, CATALOG, fileWith, hello, teamModule, useOutbox } from './event-input.js';

const { database, belfry, outbox } = await useOutbox();

describe('belfry publish', () => {
  it('publishes a file saved on Windows, in order and with every digit', async () => {
    const exact = alert('b').replace('"M"', '"M", "n": 9007199254740993');
    const file = fileWith('events.jsonl', `\ufeff${alert('a', '南山 ?')}\r\n\r\n${exact}\r\n`);
    expect(await belfry(['publish', file])).toMatchObject({ code: 0, stdout: 'Published 2 events.\n' });
    expect(await outbox()).toEqual([
      { event_id: 'a', data: '{"title":"T","message":"南山 ?"}' },
      { event_id: 'b', data: '{"title":"T","message":"M","n":9007199254740993}' },
    ]);
  });

  it.each([
    [account('9007199254740993'), 'Line 2: data.account_id is an integer too large'],
    [hello, 'Line 2: type is unknown'],
    [alert('big', 'x'.repeat(262_144)), 'Line 2: The event is'],
    [Buffer.from(alert('latin', 'é'), 'latin1'), 'Line 2: this is not UTF-8'],
  ])('publishes nothing of a file with a bad line (%#)', async (line, message) => {
    const result = await belfry(['publish', '-'], Buffer.concat([Buffer.from(`${alert('a')}\n`), Buffer.from(line)]));
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(await outbox()).toEqual([]);
  });

  it('points to directory sync when it is given CSV', async () => {
    const result = await belfry(['publish', fileWith('accounts.csv', '\ufeffaccount_id,enabled\r\n1,true\r\n')]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/Line 1: .*"belfry directory sync"/) });
  });

  it('publishes nothing if the database fails part of the way', async () => {
    await database.query(`ALTER TABLE tb_outbox_event ADD CONSTRAINT refuse CHECK (event_id <> 'a6000')`);
    onTestFinished(() => database.query('ALTER TABLE tb_outbox_event DROP CONSTRAINT refuse'));
    const lines = Array.from({ length: 6000 }, (_, index) => account(index + 1));
    expect((await belfry(['publish', '-'], lines.join('\n'))).stderr).toContain('violates check constraint');
    expect(await outbox()).toEqual([]);
  });

  it("takes a team's types, and writes to OUTBOX_DATABASE_URL", async () => {
    const env = { CATALOG, DATABASE_URL: undefined, OUTBOX_DATABASE_URL: database.url };
    expect(JSON.parse((await belfry(['publish', '-', '--json'], hello, env)).stdout)).toEqual({ published: 1 });
    expect(await outbox()).toHaveLength(1);
  });

  it.each([
    ['an unknown type', hello, 'Line 6001: type is unknown'],
    ['broken JSON', '{"a":', 'Line 6001: the event that starts here is not valid JSON'],
    [
      'Latin-1 text',
      Buffer.from(`${alert('latin', 'é')}\r\n${alert('last')}`, 'latin1'),
      'Line 6001: this is not UTF-8',
    ],
  ])('rolls back thousands of good events for %s after them', async (_, line, message) => {
    const good = Array.from({ length: 6000 }, (_, index) => `${alert(`e${index}`, '南山😀'.repeat(20))}\r\n`);
    const file = fileWith('events.jsonl', Buffer.concat([Buffer.from(good.join('')), Buffer.from(line)]));
    expect(await belfry(['publish', file])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(await outbox()).toEqual([]);
  });

  it('publishes a file that is larger than its heap', async () => {
    const event = JSON.parse(account(1));
    const line = `${JSON.stringify({ ...event, data: { ...event.data, note: '南'.repeat(1000) + 'x'.repeat(30_000) } })}\n`;
    const file = fileWith('events.jsonl', line.repeat(2500));
    const result = await runCliProcess(['publish', file], {
      env: { DATABASE_URL: database.url, NODE_OPTIONS: '--max-old-space-size=64' },
    });
    expect(result).toMatchObject({ code: 0, stdout: 'Published 2500 events.\n' });
    expect(
      await database.query('SELECT count(*)::int, count(DISTINCT md5(data))::int AS kinds FROM tb_outbox_event'),
    ).toEqual([{ count: 2500, kinds: 1 }]);
  });

  it('waits for a pipe that pauses, and shows no event before its end', async () => {
    const child = spawnCli(['publish', '-'], { env: { DATABASE_URL: database.url } });
    child.process.stdin.write(`${alert('a')}\n`);
    const waiting = `SELECT FROM pg_stat_activity
      WHERE datname = current_database() AND state = 'idle in transaction' AND query LIKE 'INSERT%'`;
    await expect.poll(() => database.query(waiting)).toHaveLength(1);
    expect(await outbox()).toEqual([]);
    child.process.stdin.end(alert('b'));
    expect((await child.exited).code).toBe(0);
    expect(await outbox()).toHaveLength(2);
  });

  it('names the line whose catalog entry loops', async () => {
    // It sleeps in its loop, so that other tests have the core for those seconds.
    const looping = teamModule(
      'recipients: () => { for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50); }',
    );
    const env = { CATALOG: fileWith('looping.mjs', looping) };
    const result = await belfry(['publish', '-'], `${alert('a')}\n${hello}`, env);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/Line 2: .*may loop/) });
    expect(await outbox()).toEqual([]);
  });

  it('refuses an oversized file before it reads the first line or connects', async () => {
    const file = fileWith('events.jsonl', 'not JSON');
    truncateSync(file, 256 * 1024 * 1024 + 1);
    const result = await belfry(['publish', file], '', { DATABASE_URL: undefined });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('larger than 256 MiB') });
  });
});

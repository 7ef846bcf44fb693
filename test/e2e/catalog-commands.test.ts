import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { preview } from '../../shared/catalog/index.js';
import { ticket } from '../support/events.js';
import { ROOT } from '../support/run.js';
import { account, alert, CATALOG, fileWith, hello, teamModule, useOutbox } from './event-input.js';

const { belfry, outbox } = await useOutbox();

describe('belfry catalog', () => {
  it('lists every type with a JSON Schema', async () => {
    const types = JSON.parse((await belfry(['catalog', 'list', '--json'], '', { CATALOG })).stdout);
    expect(types).toHaveLength(29);
    expect(types.find(({ type }) => type === 'team.hello')).toMatchObject({
      label: 'Hello',
      schema: { properties: { name: { type: ['string', 'integer'] } }, required: ['name'] },
    });
  });

  it('shows the text of good events and the reason of bad ones, sending none', async () => {
    const input = [alert('a', '\u001b[2Jpwd=abc'), hello, account(1)].join('\n');
    const { code, stdout } = await belfry(['catalog', 'check', '-'], input);
    expect(code).toBe(1);
    expect(stdout).toContain('body:   \\u001b[2Jpwd=***\n');
    expect(stdout).toContain('Line 2: type is unknown');
    expect(stdout).toContain('Line 3: a1');
    expect(await outbox()).toEqual([]);
  });

  it("shows an entry's own message and line, and ends an entry that loops", async () => {
    const check = (entry) =>
      belfry(['catalog', 'check', '-'], hello, { CATALOG: fileWith('own.mjs', teamModule(entry)) });
    const [thrown, looped] = await Promise.all([
      check("target: () => { throw new Error('no such page'); }"),
      check('target: () => { for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50); }'),
    ]);
    expect(thrown.stdout).toMatch(/Error: no such page\n {2}at .*own\.mjs:5:\d+\n/);
    expect([looped.code, looped.stdout]).toEqual([1, 'Line 1: The catalog entry did not end within 3 seconds.\n']);
  });

  it('prints under --json what preview gives', async () => {
    const event = { event_id: 'r', type: 'refund.approved', data: { refund_id: 1, amount_fen: '5', applicant_id: 7 } };
    const { stdout } = await belfry(['catalog', 'check', '--json', '-'], JSON.stringify(event));
    expect(JSON.parse(stdout)).toEqual([preview(event)]);
    expect(preview(event).notification).toMatchObject({ accounts: ['7'], body: '您的 0.05 元退款申请已通过审核。' });
  });

  it("accepts the example product's events", async () => {
    const env = { CATALOG: join(ROOT, 'examples/tasks/catalog.mjs'), LOCALE: 'de', TIME_ZONE: 'Europe/Berlin' };
    const { code, stdout } = await belfry(['catalog', 'check', join(ROOT, 'examples/tasks/events.jsonl')], '', env);
    expect(code).toBe(0);
    expect(stdout).toMatch(/ist am 4. März 2030 um 0?9:00 MEZ fällig/);
    expect(stdout).toContain('für 1.500 Lizenzen, fällig am 31. März 2030.');
    expect(stdout).toContain('to:     groups watchers:org-1:T-1; except accounts 1');
    expect(stdout).toContain('tenant: org-1\n  details: {"actor_id":"1","actor_name":"User 1"}');
    expect(stdout).toContain('resolves: {"target_type":"task","target_id":"T-1","tenant":"org-2"}');
  });

  it("follows the catalog's own language and zone when the settings name none", async () => {
    const env = { CATALOG: join(ROOT, 'examples/tasks/catalog.mjs') };
    const { stdout } = await belfry(['catalog', 'check', join(ROOT, 'examples/tasks/events.jsonl')], '', env);
    expect(stdout).toMatch(/is due on March 4, 2030 at 8:00\sAM UTC/);
    expect((await belfry(['catalog', 'list'], '', env)).stdout).toContain('by tenant, with details): Task assigned');
  });

  it("shows a reminder's time, and that a type is bulk", async () => {
    const env = { CATALOG: join(ROOT, 'test/support/waiting-catalog.mjs') };
    const check = async (type, remind_at?) =>
      (await belfry(['catalog', 'check', '-'], JSON.stringify(ticket('e', 1, 1, { remind_at }, type)), env)).stdout;
    const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
    expect(await check('ticket.reminder', tomorrow)).toContain(`  when:   ${tomorrow}\n`);
    expect(await check('ticket.reminder', '2020-01-02T03:00Z')).toContain('  when:   now, since 2020-01-02T03:00');
    expect(await check('ticket.reminder')).not.toMatch(/when:|bulk/);
    expect(await check('ticket.survey')).toContain('  as:     system, info, bulk\n');
    const { stdout } = await belfry(['catalog', 'list'], '', env);
    expect(stdout.match(/^\S+(?= .*, reminder\))/gm)).toEqual(['ticket.reminder', 'ticket.nudge']);
    expect(stdout.match(/^\S+(?= .*, bulk\))/gm)).toEqual(['ticket.survey']);
  });

  it('says which fields of a snapshot are unusable', async () => {
    const { code, stdout } = await belfry(
      ['catalog', 'check', '-'],
      account(1).replace('true', 'true,"timezone":"CST"'),
    );
    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining('  unusable: data.time_zone must be an IANA time zone'),
    ]);
  });

  it.each([
    [teamModule("category: 'news'"), 'entries["team.hello"].category'],
    [teamModule("category: 'expiry'"), 'must have expires_at'],
    [teamModule('text: {}'), 'must have at least one language'],
    [teamModule().replace('team.hello', 'directory.x'), 'not start with "directory."'],
    ['export const entries = {};', 'export default'],
    ['export default {', 'Unexpected'],
  ])('stops at a bad module with one line (%#)', async (source, cause) => {
    const { code, stderr } = await belfry(['catalog', 'list'], '', { CATALOG: fileWith('bad.mjs', source) });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^belfry: CATALOG .*\n$/)]);
    expect(stderr).toContain(cause);
  });
});

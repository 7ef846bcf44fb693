import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ROOT } from '../../test/support/run.js';
import { createClient, createInbox } from './index.js';

test('the single file, with everything that it needs, is at most 32 kB gzipped', () => {
  const file = readFileSync(`${ROOT}/dist/inbox.min.js`, 'utf8');
  expect(file).not.toMatch(/\bimport\s*["({*]/);
  expect(gzipSync(file).length).toBeLessThanOrEqual(32_000);
});

test('on a server, importing it and creating a store neither throws, fetches nor keeps the process alive', () => {
  const script = `
    import { createInbox } from 'belfry/inbox';
    const inbox = createInbox({ baseUrl: '', family: 'admin', getToken: () => console.log('asked') });
    console.log(inbox.getState().count, inbox.feed().getState().status);`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT, timeout: 60_000 });
  expect(String(output)).toMatch(/^\S*null\S* loading\n$/);
});

test.each([
  [{ baseUrl: undefined }, /baseUrl/],
  [{ family: 'account' }, /family/],
  [{ getToken: 'a token' }, /getToken/],
])('refuses %o at once', (wrong, cause) => {
  const options = Object.assign({ baseUrl: '', family: 'admin', getToken: () => 'token' } as const, wrong);
  expect(() => createClient(options)).toThrow(cause);
  expect(() => createInbox(options)).toThrow(cause);
});

import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Spool } from './spool.js';

test('texts come back in order, only large ones need a folder, and no file is left in it', () => {
  const folder = mkdtempSync(join(tmpdir(), 'belfry-spool-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const texts = ['small', '大'.repeat(1_000_000), 'after', 'é'];

  vi.stubEnv('TMPDIR', join(folder, 'absent'));
  const withoutFolder = new Spool();
  withoutFolder.add(texts[0]);
  expect(() => withoutFolder.add(texts[1])).toThrow('Set TMPDIR');

  vi.stubEnv('TMPDIR', folder);
  const spool = new Spool();
  for (const text of texts) spool.add(text);
  expect(readdirSync(folder)).toEqual([]);
  expect([...spool.texts(), ...spool.texts()]).toEqual([...texts, ...texts]);
  spool.close();
});

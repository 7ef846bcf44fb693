import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, runCliProcess } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';

/** The words and the help of each command that has none below it. */
async function leaves(words = []) {
  const { stdout: help } = await runCli([...words, '--help']);
  const names = Array.from(help.split('Commands:')[1]?.matchAll(/^ {2}([a-z-]+)/gm) ?? [], ([, name]) => name);
  if (names.length === 0) return [{ words, help }];
  return (await Promise.all(names.filter((name) => name !== 'help').map((name) => leaves([...words, name])))).flat();
}

describe('an option that is given twice', () => {
  test('is refused by every command, for every option', async () => {
    const cases = (await leaves()).flatMap(({ words, help }) =>
      Array.from(help.matchAll(/^ {2}(--[a-z-]+)( <)?/gm), ([, flag, takesValue]) => ({ words, flag, takesValue })),
    );
    expect(cases.length).toBeGreaterThan(50);
    for (const { words, flag, takesValue } of cases) {
      const twice = takesValue ? [flag, '1', `${flag}=2`] : [flag, flag];
      expect(await runCli([...words, ...twice])).toEqual({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(`^error: option '${flag}.*' is given twice\n$`),
      });
    }
  });

  test('ends the process with 1', async () => {
    const result = await runCliProcess(['erase', '--account', 'A', '--account', 'B', '--yes']);
    expect(result).toEqual({ code: 1, stdout: '', stderr: "error: option '--account <id>' is given twice\n" });
  });
});

test('help needs no library but Commander', () => {
  const folder = tempFolder();
  for (const path of ['dist', 'package.json', 'node_modules/commander']) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  const help = execFileSync(process.execPath, [join(folder, 'dist/services/cli/main.js'), 'erase', '--help']);
  expect(String(help)).toContain('Usage: belfry erase');
});

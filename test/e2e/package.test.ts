import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ROOT, tempFolder } from '../support/run.js';

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
let packed: string[];
let unpacked: string;

beforeAll(() => {
  const json = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  packed = JSON.parse(json)[0].files.map((file) => file.path);
  unpacked = tempFolder('package');
  for (const file of packed) cpSync(join(ROOT, file), join(unpacked, file));
});

/** A project that has the packed files and, of all libraries, only these. */
function projectWith(libraries) {
  const cwd = tempFolder('project');
  mkdirSync(join(cwd, 'node_modules'));
  execFileSync('cp', ['-Rl', unpacked, join(cwd, 'node_modules/belfry')]);
  for (const name of libraries) {
    mkdirSync(dirname(join(cwd, 'node_modules', name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  }
  const run = (program, ...args) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8' });
    return { status, output: stdout + stderr };
  };
  return { cwd, run, evaluate: (code) => run(process.execPath, '--input-type=module', '-e', code) };
}

test('the package holds its entries with their types, and no source, test or local state', () => {
  const entries = Object.values(manifest.exports).map((path) => path.slice(2).replace('*', 'zh-Hant'));
  const types = entries.filter((path) => path.endsWith('/index.js')).map((path) => path.replace(/\.js$/, '.d.ts'));
  expect(packed).toEqual(expect.arrayContaining([manifest.bin.belfry, ...entries, ...types]));
  expect(packed.filter((file) => /\.test\.|(?<!\.d)\.ts$|(^|\/)\./.test(file))).toEqual([]);
});

test('the command and its services load with the declared dependencies alone', () => {
  const { run, evaluate } = projectWith(Object.keys(manifest.dependencies));
  const printed = run(process.execPath, `node_modules/belfry/${manifest.bin.belfry}`, 'migrate', '--print');
  expect(printed).toEqual({ status: 0, output: expect.stringContaining('CREATE TABLE tb_notification') });
  const modules = packed.filter((file) =>
    /^dist\/services\/(cli\/(?!main).*|.*\/service|demo\/server)\.js$/.test(file),
  );
  expect(modules.length).toBeGreaterThan(10);
  const imports = modules.map((file) => `import './node_modules/belfry/${file}';`);
  expect(evaluate(imports.join(''))).toEqual({ status: 0, output: '' });
});

test('belfry/channel loads with the declared dependencies alone', () => {
  const { evaluate } = projectWith(Object.keys(manifest.dependencies));
  const loaded = evaluate(`console.log(Object.keys(await import('belfry/channel')))`);
  expect(loaded).toEqual({ status: 0, output: expect.stringContaining('createChannel') });
});

test.each([
  ['belfry/producer', ['zod'], 'publish'],
  ['belfry/catalog', ['zod'], 'entry'],
  ['belfry/inbox', ['lit'], 'createInbox'],
  ['belfry/inbox/react', ['lit', '@lit/react', 'react', 'react-dom'], 'BelfryBell'],
  ['belfry/inbox/messages/de', [], 'default'],
])('%s loads where the only libraries are %j', (entry, libraries, name) => {
  const loaded = projectWith(libraries).evaluate(`console.log(Object.keys(await import('${entry}')))`);
  expect(loaded).toEqual({ status: 0, output: expect.stringContaining(name) });
});

test("a producer type-checks without any @types package, unless it misspells an event's field", () => {
  const { cwd, run } = projectWith(Object.keys(manifest.dependencies));
  const files = ['amount_fen', 'amount_fne'].map((field) => {
    const source = `import { publish } from 'belfry/producer';
      import 'belfry/catalog';
      import 'belfry/channel';
      import 'belfry/inbox';
      export const send = (tx: Parameters<typeof publish>[0]) =>
        publish(tx, { event_id: 'e', type: 'refund.approved', data: { refund_id: 1, applicant_id: 1, ${field}: 1 } });`;
    writeFileSync(join(cwd, `${field}.mts`), source);
    return `${field}.mts`;
  });
  const { output } = run(join(ROOT, 'node_modules/.bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext', ...files);
  // An error begins on a line that is not indented.
  expect(output.trim().split(/\n(?=\S)/)).toEqual([expect.stringMatching(/^amount_fne\.mts.*error.*amount_fne/s)]);
});

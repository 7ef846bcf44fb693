import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type BuildOptions, build } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { ROOT, tempFolder } from '../support/run.js';
import type { Visitor } from './visitor.js';
import type { User, VisitOptions, World } from './world.js';

/** Bundles a script as a host would, with the development builds of its libraries, which warn of mistakes. */
export async function bundle(contents: string, options: BuildOptions): Promise<string> {
  const stdin = { contents, resolveDir: join(ROOT, 'test/browser'), loader: 'tsx' } as const;
  const { outputFiles } = await build({ ...options, stdin, bundle: true, write: false, jsx: 'automatic' });
  return outputFiles[0]?.text ?? '';
}

/** Runs a script in Node, where it must end by itself and warn of nothing, and returns what it printed. */
export async function runOnServer(contents: string, options: BuildOptions): Promise<string> {
  const file = join(tempFolder(), 'server.cjs');
  writeFileSync(file, await bundle(contents, { ...options, platform: 'node' }));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [file]);
  expect(stderr).toBe('');
  return stdout.trim();
}

/** Opens a page with this `html` in its `main`, and then runs `script`. The test fails if that warns of anything. */
export async function visitApp(
  world: World,
  user: User,
  { html, script }: { html: string; script: string },
  options?: VisitOptions,
): Promise<Visitor> {
  const visitor = await world.visit(user, { realTime: true, ...options });
  const warnings: string[] = [];
  visitor.page.on(
    'console',
    (message) => ['warning', 'error'].includes(message.type()) && warnings.push(message.text()),
  );
  onTestFinished(() => expect(warnings).toEqual([]));
  await visitor.page.goto(
    world.serve('/app', `<!doctype html><html lang="en"><meta charset="utf-8"><main>${html}</main>`),
  );
  await visitor.page.addScriptTag({ content: script });
  return visitor;
}

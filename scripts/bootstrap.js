// Behind the scripts of package.json. It runs before anything is installed or built, so it imports only Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const CLI = 'dist/services/cli/main.js';
const VITEST = 'node_modules/vitest/vitest.mjs';
const STAMP = 'dist/.sources';

function npm(...args) {
  // Standard output stays clean for `npm pack --json`.
  const { status } = spawnSync('npm', args, { stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`belfry: "npm ${args.join(' ')}" failed.`);
  process.exit(status ?? 1);
}

function packagesIn(lockfile) {
  return existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};
}

function install() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const wanted = Object.entries(packagesIn('package-lock.json')).filter(([path, { optional }]) => path && !optional);
  if (wanted.every(([path, { version }]) => installed[path]?.version === version)) return;
  console.error('Installing dependencies ...');
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--no-dry-run', '--loglevel=error');
}

/** By content, since a checkout of another branch can make a file older. */
function hashSources() {
  const sources = ['services', 'shared', 'scripts']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => /(?<!\.test)\.(ts|js|json|html|css|svg)$/.test(file) && existsSync(file));
  const hash = createHash('sha256');
  for (const file of ['package.json', 'package-lock.json', 'tsconfig.json', ...sources.sort()]) {
    hash.update(`${file}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}

function build() {
  const sources = hashSources();
  if (existsSync(STAMP) && existsSync(CLI) && readFileSync(STAMP, 'utf8') === sources) return;
  console.error('Building ...');
  rmSync('dist', { recursive: true, force: true });
  npm('run', '--silent', 'build');
  chmodSync(CLI, 0o755);
  writeFileSync(STAMP, sources);
}

/** Becomes the program, so that no process stands between it and a signal. */
async function become(program, ...args) {
  process.argv = [process.execPath, resolve(program), ...args];
  await import(pathToFileURL(program).href);
}

const [task, ...args] = process.argv.slice(2);
if (process.versions.node.localeCompare('20.19', 'en', { numeric: true }) < 0) {
  console.error(`belfry: Node 20.19 or later is needed, and this is ${process.versions.node}.`);
  process.exit(1);
}
// As `prepare`, it mostly runs inside an install.
if (task !== 'build' || process.env.npm_command === 'pack') install();
if (task !== 'test:unit') build();
if (task === 'start') await become(CLI, 'dev', ...args);
if (task === 'example') await become('examples/tasks/start.mjs', ...args);
if (task === 'test') await become(VITEST, 'run', ...args);
if (task === 'test:unit') await become(VITEST, 'run', '--project=unit', ...args);
if (task === 'bench') await become('test/bench/main.js', ...args);

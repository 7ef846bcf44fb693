// The tests start about 500 services, and each would spend 0.6 s of CPU on finding and compiling a thousand modules.
// From one file, with V8's code cache, it takes less than half. Commands and `belfry dev` run dist/ as it is, and so
// do the services in the tests of the image.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import { fromSetup, ROOT } from './run.js';

/** What Knex and pg would load for other databases, and what only commands load. */
const NEVER_LOADED = [
  ...['better-sqlite3', 'libsql', 'mariadb', 'mysql', 'mysql2', 'oracledb', 'sqlite3', 'tedious'],
  ...['pg-native', 'pg-query-stream', '@mikro-orm/migrations', '*/dev/start.js'],
];

/** Gives the build's modules what a CommonJS bundle lacks: their own address, and `await` at the top. */
const asCommonJs: Plugin = {
  name: 'as-commonjs',
  setup({ onLoad }) {
    onLoad({ filter: /\/dist\/(services|shared)\// }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8'))
        .replace(/^#!.*\n((?:import .*\n)*)([\s\S]*)/, '$1(async () => {$2})();')
        .replaceAll('createRequire(import.meta.url)(', 'require(')
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))),
    }));
  },
};

/** A team's catalog imports these from dist/, and the service must use the same copy. */
const sharedWithCatalog: Plugin = {
  name: 'shared-with-catalog',
  setup({ onResolve }) {
    onResolve({ filter: /^zod$/ }, () => ({ path: join(ROOT, 'node_modules/zod/index.js'), external: true }));
    onResolve({ filter: /^\..*\/(catalog|contract|masking)\// }, ({ resolveDir, path }) => {
      const file = join(resolveDir, path);
      return file.startsWith(join(ROOT, 'dist/shared')) ? { path: file, external: true } : undefined;
    });
  },
};

const bundleFile = (hasCatalog: boolean): string =>
  join(fromSetup('BELFRY_TEST_FOLDER'), hasCatalog ? 'belfry-with-catalog.js' : 'belfry.js');

/** Bundles the built `belfry` with its libraries: once for services that load a `CATALOG`, and once for the others. */
export async function bundleServices(): Promise<void> {
  const bundle = (hasCatalog: boolean) =>
    build({
      entryPoints: [join(ROOT, 'dist/services/cli/main.js')],
      outfile: bundleFile(hasCatalog),
      bundle: true,
      platform: 'node',
      // The files that Node would choose.
      conditions: [],
      keepNames: true,
      supported: { 'dynamic-import': false },
      external: NEVER_LOADED,
      plugins: hasCatalog ? [asCommonJs, sharedWithCatalog] : [asCommonJs],
      logLevel: 'error',
    });
  await Promise.all([bundle(false), bundle(true)]);
}

/** The arguments of `node` that stand for the `belfry` command. */
export function bundledBelfry(hasCatalog: boolean): string[] {
  // V8 would compact each service's heap 8 s after its start, when most are about to be killed.
  return ['--no-memory-reducer', join(ROOT, 'test/support/run-cached.cjs'), bundleFile(hasCatalog)];
}

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** What the global setup hands to every test file, through the environment. */
export function fromSetup(name: 'BELFRY_TEST_FOLDER' | 'BELFRY_TEST_POSTGRES'): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run the setup of test/support/global-setup.ts first.`);
  return value;
}

/** A new empty folder, removed when the run ends. */
export function tempFolder(prefix = 'folder'): string {
  return mkdtempSync(join(fromSetup('BELFRY_TEST_FOLDER'), `${prefix}-`));
}

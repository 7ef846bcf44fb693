import { UsageError } from '../../contract/errors.js';
import { blameSetting } from '../client/connection-advice.js';
import type { Database } from '../client/database.js';
import { isNameTaken } from '../client/errors.js';
import { type MigrationSet, withoutConcurrently } from './files.js';
import { type CheckLock, retryOnLock, withMigratorLock } from './locks.js';
import { checkEncoding, readApplied } from './schema-check.js';
import { runSteps, type Step } from './steps.js';

/** Hears what a migration does, as it happens. */
export interface Progress {
  done(name: string): void;
  waiting(message: string): void;
}

const SILENT: Progress = { done: () => undefined, waiting: () => undefined };

/** Tries the steps until they get their locks, and reports how they ended. */
async function runTogether(database: Database, steps: [Step, ...Step[]], progress: Progress): Promise<void> {
  const [first] = steps;
  const attempt = (): Promise<void> => runSteps(database, steps);
  const onWait = (): void =>
    progress.waiting(
      `${first.name} needs a table that a long transaction, a backup or a vacuum is using; trying until it is free.`,
    );
  try {
    await retryOnLock(attempt, onWait);
  } catch (error) {
    const { cause = error } = error as Error;
    const what = steps.length > 1 ? 'Nothing was migrated' : `${first.name} failed`;
    const advice = isNameTaken(error) ? ', and Belfry did not create it' : '';
    throw new UsageError(`${what} in ${database.setting}: ${(cause as Error).message}${advice}.`);
  }
  for (const { name } of steps) progress.done(name);
}

function exclusively(
  database: Database,
  progress: Progress,
  work: (checkLock: CheckLock) => Promise<void>,
): Promise<void> {
  const onWait = (): void => progress.waiting('Another "belfry migrate" is running; waiting for it.');
  return withMigratorLock(database, work, onWait).catch((error) => Promise.reject(blameSetting(database, error)));
}

async function pendingSteps(database: Database, set: MigrationSet): Promise<Step[]> {
  const applied = await readApplied(database, set);
  const pending = set.files.filter(({ name }) => !applied.includes(name));
  return pending.map(({ name, up }) => ({ set, name, direction: 'up', sql: up }));
}

/**
 * Applies every pending migration of the sets. A first installation is all or nothing. An upgrade commits each
 * migration by itself, so that no lock is held for long, and one that was interrupted can be run again.
 */
export function migrateUp(database: Database, sets: MigrationSet[], progress = SILENT): Promise<void> {
  return exclusively(database, progress, async (checkLock) => {
    const steps: Step[] = [];
    for (const set of sets) {
      await checkEncoding(database, set);
      steps.push(...(await pendingSteps(database, set)));
    }
    const isFirstInstallation = steps.length === sets.flatMap((set) => set.files).length;
    const [first, ...rest] = steps.map((step) => ({ ...step, sql: withoutConcurrently(step.sql) }));
    if (first && isFirstInstallation) return runTogether(database, [first, ...rest], progress);
    for (const step of steps) {
      await checkLock();
      await runTogether(database, [step], progress);
    }
  });
}

/** The step that `migrateDown` would take, if any. It refuses a schema that a newer release has migrated. */
export async function nextStepDown(database: Database, sets: MigrationSet[]): Promise<Step | undefined> {
  let step: Step | undefined;
  for (const set of sets) {
    const applied = await readApplied(database, set);
    const unknown = applied.findLast((name) => !set.files.some((file) => file.name === name));
    if (unknown) {
      const advice = 'run "migrate down" with the release that applied it';
      throw new UsageError(`The schema in ${database.setting} is newer than this Belfry (${unknown}): ${advice}.`);
    }
    const last = set.files.findLast(({ name }) => applied.includes(name));
    if (last) step = { set, name: last.name, direction: 'down', sql: last.down };
  }
  return step;
}

/** Reverts the last applied migration of the sets, if there is one. */
export function migrateDown(database: Database, sets: MigrationSet[], progress = SILENT): Promise<void> {
  return exclusively(database, progress, async () => {
    const step = await nextStepDown(database, sets);
    if (step) await runTogether(database, [step], progress);
  });
}

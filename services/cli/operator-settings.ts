import { join } from 'node:path';
import { UsageError } from '../../shared/contract/errors.js';
import { type SettingName, Settings } from '../../shared/runtime/settings.js';
import { type DevRun, readyRuns } from './dev/runs.js';
import { type Terminal, warn } from './terminal.js';

const FROM_DEV = /^(DATABASE_URL|NATS_URL|\w+_JWT_SECRET)$/;

/** Settings with no `belfry dev` to fall back on. Commands that need none of its settings still work. */
class SettingsWithoutDev extends Settings {
  constructor(
    env: NodeJS.ProcessEnv,
    private readonly reason: string,
    /** Those that it may have been meant for. */
    private readonly runs: DevRun[] = [],
  ) {
    super(env);
  }

  override optional<Name extends SettingName>(name: Name): ReturnType<typeof Settings.prototype.optional<Name>> {
    const value = super.optional(name);
    const isAmbiguous = name === 'CATALOG' && value === undefined && this.runs.some((run) => run.env?.CATALOG);
    if (isAmbiguous) throw new UsageError(`${name} is not set. ${this.reason}`);
    return value;
  }

  override get<Name extends SettingName>(name: Name): NonNullable<ReturnType<typeof this.optional<Name>>> {
    if (FROM_DEV.test(name) && this.optional(name) === undefined)
      throw new UsageError(`${name} is not set. ${this.reason}`);
    return super.get(name);
  }
}

/** The runs that the working directory points to most closely; all of them if it points to none. */
function nearest(runs: DevRun[]): DevRun[] {
  const here = process.cwd();
  const within = (folder: string): boolean => `${here}/`.startsWith(`${folder}/`);
  const tests: ((run: DevRun) => boolean)[] = [
    (run) => within(run.dataDir) || run.dataDir === join(here, '.belfry'),
    (run) => run.cwd === here,
    (run) => within(run.cwd),
  ];
  return tests.map((test) => runs.filter(test)).find((found) => found.length > 0) ?? runs;
}

/** The settings of an operator's command. With no `DATABASE_URL`, the running `belfry dev` fills in what is unset. */
export function operatorSettings(terminal: Terminal): Settings {
  const { env } = terminal;
  if (env.DATABASE_URL) return new Settings(env);
  // Another outbox never belongs with a trial's database.
  if (env.OUTBOX_DATABASE_URL)
    return new SettingsWithoutDev(env, 'No "belfry dev" is used while OUTBOX_DATABASE_URL is set.');
  const runs = nearest(readyRuns(env));
  const [run] = runs;
  if (!run) return new SettingsWithoutDev(env, 'No "belfry dev" is running either.');
  if (runs.length > 1) {
    const folders = runs.map(({ dataDir }) => dataDir).join(', ');
    const reason = `Several "belfry dev" are running; run this in the data folder of one: ${folders}.`;
    return new SettingsWithoutDev(env, reason, runs);
  }
  warn(`DATABASE_URL is not set, so this uses the "belfry dev" on ${run.dataDir} (process ${run.pid}).`, terminal);
  // Another NATS never belongs with that run's database.
  const own = Object.entries(env).filter(([name, value]) => value && !name.startsWith('NATS_'));
  return new Settings({ ...run.env, ...Object.fromEntries(own) });
}

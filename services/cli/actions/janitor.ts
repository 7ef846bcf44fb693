import { UsageError } from '../../../shared/contract/errors.js';
import { type PassReport, readPolicy, runPass } from '../../janitor/pass.js';
import { service } from '../../janitor/service.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { runService } from '../run-service.js';
import { printReport } from '../terminal.js';

interface Options {
  once?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

function describe(report: PassReport): string[] {
  return [
    report.dry_run ? 'Would delete:' : `Deleted in ${report.duration_ms} ms:`,
    ...Object.entries(report.deleted).map(([name, rows]) => `${String(rows).padStart(10)}  ${name}`),
    ...(report.finished ? [] : ['Stopped before the end.']),
  ];
}

/** Runs `belfry janitor`. */
export async function janitor(options: Options): Promise<void> {
  if (!options.once) {
    if (options.json) throw new UsageError('--json reports one pass: add --once or --dry-run.');
    return runService(service);
  }
  const stopper = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopper.abort());
  const settings = operatorSettings();
  const policy = await readPolicy(settings);
  const report = await withSchema(settings, (database) =>
    runPass(database, policy, { stopping: stopper.signal, dryRun: options.dryRun }),
  );
  printReport(report, options, describe);
}

import { Option } from 'commander';
import { UsageError } from '../../../shared/contract/errors.js';
import type { PassReport } from '../../janitor/pass.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import { runService } from './services.js';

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

async function janitor(operator: Operator, { once, dryRun, json }: Options): Promise<void> {
  if (!once) {
    if (json) throw new UsageError('--json reports one pass: add --once or --dry-run.');
    return runService((await import('../../janitor/service.js')).service);
  }
  const { readPolicy, runPass } = await import('../../janitor/pass.js');
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  process.once('SIGTERM', stop).once('SIGINT', stop);
  try {
    const policy = await readPolicy(operator.settings);
    operator.print(await runPass(await operator.database(), policy, { stopping: stopper.signal, dryRun }), describe);
  } finally {
    process.off('SIGTERM', stop).off('SIGINT', stop);
  }
}

/** Declares `belfry janitor`. */
export function addJanitor(program: Command): void {
  program
    .command('janitor')
    .description('delete what is past its retention, on JANITOR_SCHEDULE until SIGTERM')
    .option('--once', 'run one pass now, and exit')
    .addOption(new Option('--dry-run', 'count what one pass would delete, and change nothing').implies({ once: true }))
    .jsonOption('report that pass as JSON')
    .operate(janitor);
}

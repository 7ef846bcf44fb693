import { UsageError } from '../../../shared/contract/errors.js';
import type { Service } from '../../../shared/runtime/service.js';
import type { Command } from '../command.js';

// Work that cannot finish because a server is unavailable is safe to drop: it is delivered again.
const STOP_DEADLINE_MS = 9000;

const SERVICES: [name: string, description: string, load: () => Promise<{ service: Service }>][] = [
  [
    'outbox-relay',
    'stream committed events from an outbox into JetStream',
    () => import('../../outbox-relay/service.js'),
  ],
  [
    'notification-writer',
    'write one notification for each recipient of each event',
    () => import('../../notification-writer/service.js'),
  ],
  ['query-api', 'serve the HTTP API', () => import('../../query-api/service.js')],
];

/** Runs one service as this process, until SIGTERM or SIGINT. */
export async function runService(service: Service): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  const { startService } = await import('../../../shared/runtime/service.js');
  const { Settings } = await import('../../../shared/runtime/settings.js');
  const { pause } = await import('../../../shared/runtime/time.js');
  // Left alone, V8 lets the heap grow to four times what is live before it collects: 80 MB more under load.
  setFlagsFromString('--heap-growing-percent=60');
  // The collector's helper threads spin while the cores are busy, which cost the writer a tenth of its CPU time.
  setFlagsFromString('--no-parallel-scavenge');
  // Having seen one batch outlive a collection, V8 would put all later ones into the old heap, which costs more to clear.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const running = startService(service, new Settings());
  const stop = async (): Promise<void> => {
    await Promise.race([running.stop(), pause(STOP_DEADLINE_MS)]);
    process.exit(0);
  };
  // Node's own report would print the error's message and fields, which may hold event data.
  const crash = (thrown: unknown): void => {
    running.log.fatal({ thrown }, 'uncaught exception');
    process.exit(1);
  };
  process.on('SIGTERM', stop).on('SIGINT', stop).on('uncaughtException', crash);
  await running.started.catch((err) => {
    if (!(err instanceof UsageError)) running.log.fatal({ err }, 'could not start');
    throw err;
  });
}

/** Declares the commands that each run one service. */
export function addServices(program: Command): void {
  for (const [name, description, load] of SERVICES) {
    program
      .command(name)
      .description(`${description}, until SIGTERM`)
      .action(async () => runService((await load()).service));
  }
}

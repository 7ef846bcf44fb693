import { setFlagsFromString } from 'node:v8';
import { UsageError } from '../../shared/contract/errors.js';
import { type Service, startService } from '../../shared/runtime/service.js';
import { Settings } from '../../shared/runtime/settings.js';
import { pause } from '../../shared/runtime/time.js';

// Work that cannot finish because a server is unavailable is safe to drop: it is delivered again.
const STOP_DEADLINE_MS = 9000;

/** Runs one service as this process, until SIGTERM or SIGINT. */
export async function runService(service: Service): Promise<void> {
  // Left alone, V8 lets the heap grow to four times what is live before it collects: 80 MB more under load.
  setFlagsFromString('--heap-growing-percent=75');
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

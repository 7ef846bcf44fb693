import { type DestinationStream, type Logger, pino } from 'pino';
import type { Settings } from './settings.js';

export type { Logger };

/** Keeps only what cannot hold users' data: a database error's other fields quote the row. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, code: (error as NodeJS.ErrnoException).code, message: error.message };
}

/** JSON lines on standard output. Pass an error as `err`. */
export function createLogger(service: string, settings: Settings, output?: DestinationStream): Logger {
  return pino(
    {
      level: settings.get('LOG_LEVEL'),
      base: { service },
      formatters: { level: (level) => ({ level }) },
      timestamp: pino.stdTimeFunctions.isoTime,
      serializers: { err: describeError },
    },
    output,
  );
}

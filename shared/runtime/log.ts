import { type DestinationStream, type Logger, pino } from 'pino';
import { standardLogOutput } from './log-output.js';
import type { Settings } from './settings.js';
import { isoNow } from './time.js';

export type { Logger };

/** The errors whose messages quote the value at fault: JavaScript's own, zod's, and (as "error") PostgreSQL's. */
const QUOTES_VALUES = /^(SyntaxError|TypeError|RangeError|URIError|\$?ZodError|error)$/;

/** The fields of a database error that come from the schema. */
type SchemaField = 'code' | 'table' | 'column' | 'constraint';

/** The frames of the stack. The message before them is cut off first, since its own lines could look like frames. */
function framesOf({ stack, message }: Error): string[] {
  const text = String(stack);
  const messageAt = text.indexOf(message);
  return text
    .slice(messageAt < 0 ? 0 : messageAt + String(message).length)
    .split('\n')
    .filter((line) => line.startsWith('    at '))
    .map((line) => line.slice('    at '.length));
}

function describeWithoutMessage(error: unknown): object {
  return error instanceof Error ? { type: error.name, stack: framesOf(error) } : { type: typeof error };
}

/** Keeps only what cannot hold users' data: a database error's other fields quote the row. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return describeWithoutMessage(error);
  const { code, table, column, constraint } = error as Error & Partial<Record<SchemaField, string>>;
  const message = QUOTES_VALUES.test(error.name) ? undefined : error.message;
  return { type: error.name, code, message, table, column, constraint, stack: framesOf(error) };
}

/**
 * JSON lines on standard output. Pass an error as `err`. Pass it as `thrown` if it comes from code that may put event
 * data in any message, such as a catalog entry: then only its type and frames are logged.
 */
export function createLogger(
  service: string,
  settings: Settings,
  output: DestinationStream = standardLogOutput(),
): Logger {
  return pino(
    {
      level: settings.get('LOG_LEVEL'),
      base: { service },
      formatters: { level: (level) => ({ level }) },
      timestamp: () => `,"time":"${isoNow()}"`,
      serializers: { err: describeError, thrown: describeWithoutMessage },
    },
    output,
  );
}

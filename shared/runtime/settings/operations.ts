import { integer, list, oneOf, type Setting, text } from './setting.js';

const delays = text
  .transform((seconds) => list(seconds).map(Number))
  .refine(
    (seconds) => seconds.length > 0 && seconds.every((delay) => delay >= 0 && delay <= 86_400),
    'must be seconds from 0 to 86400, separated by commas',
  );

/** Retries, housekeeping and logs. */
export const OPERATIONS_SETTINGS = {
  RETRY_DELAYS: {
    schema: delays,
    default: '1,4,16,40',
    about: 'Seconds between the attempts at an event that fails. The last one repeats.',
  },
  JANITOR_SCHEDULE: { schema: text, default: '0 3 * * *', about: 'When the janitor runs, as a cron expression.' },
  AUDIT_RETENTION_DAYS: {
    schema: integer(1, 36_500),
    about: 'Days after which the janitor deletes an audit event. Without it, all are kept.',
  },
  LOG_LEVEL: {
    schema: oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']),
    default: 'info',
    about: 'From `trace` to `fatal`, or `silent`. The access log is at `info`.',
  },
} as const satisfies Record<string, Setting>;

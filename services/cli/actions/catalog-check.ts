import { AUDIENCE_LISTS } from '../../../shared/catalog/audience.js';
import { type NotificationPreview, type Preview, previewEvent } from '../../../shared/catalog/preview.js';
import { loadInterpreter } from '../event-check.js';
import { readEvents } from '../event-file.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

function describeRecipients(notification: NotificationPreview): string {
  const { everyone, except } = notification;
  const lists: [string, string[]][] = [
    ...AUDIENCE_LISTS.map((key): [string, string[]] => [key, notification[key]]),
    ['all', everyone ? [everyone] : []],
    ['except accounts', except.accounts],
    ['except customers', except.customers],
  ];
  const named = lists.filter(([, names]) => names.length > 0);
  return named.map(([key, names]) => `${key} ${names.join(', ')}`).join('; ') || 'nobody';
}

function describeNotification(notification: NotificationPreview): string[] {
  const { title, body, category, severity, ref_type, ref_id, ref_key, thread } = notification;
  return [
    `  title:  ${title}`,
    `  body:   ${body}`,
    `  as:     ${category}, ${severity}`,
    `  to:     ${describeRecipients(notification)}`,
    `  target: ${[ref_type, ref_id, ref_key].filter(Boolean).join(' ') || 'none'}`,
    ...(thread === null ? [] : [`  thread: ${thread}`]),
  ];
}

function describe({ line, event_id, type, notification, snapshot, withdrawal, reason, error }: Preview): string[] {
  if (error) return [`Line ${line}: ${reason}`, `  ${error.message}`, ...(error.at ? [`  at ${error.at}`] : [])];
  if (reason) return [`Line ${line}: ${reason}`];
  const heading = `Line ${line}: ${event_id} (${type})`;
  if (notification) return [heading, ...describeNotification(notification)];
  return [heading, snapshot ? `  snapshot: ${JSON.stringify(snapshot)}` : `  withdraws: ${JSON.stringify(withdrawal)}`];
}

/** Runs `belfry catalog check`. It reports on every event, and exits with 1 if any would be refused. */
export async function checkEvents(file: string, options: { json?: boolean }): Promise<void> {
  const interpret = await loadInterpreter(operatorSettings());
  const report: Preview[] = [];
  for await (const event of readEvents(file)) report.push(previewEvent(interpret, event));
  printReport(report, options, (events) => events.flatMap(describe));
  const refused = report.filter((event) => event.reason);
  if (refused[0]) {
    const { line, reason } = refused[0];
    process.stderr.write(`belfry: ${refused.length} of ${report.length} would be refused. Line ${line}: ${reason}\n`);
    process.exitCode = 1;
  }
}

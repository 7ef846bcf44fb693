import type { Snapshot } from '../../../shared/catalog/directory.js';
import type { Draft } from '../../../shared/catalog/render.js';
import { createEventCheck } from '../event-check.js';
import { readEventFile } from '../event-file.js';
import { splitEvents } from '../event-splitter.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

interface Checked {
  line: number;
  event_id?: string | null;
  type?: string | null;
  notification?: Draft;
  snapshot?: Snapshot;
  reason?: string;
}

function describeDraft(draft: Draft): string[] {
  const named = (['accounts', 'roles', 'shops', 'customers'] as const).filter((kind) => draft[kind].length > 0);
  const target = [draft.ref_type, draft.ref_id, draft.ref_key].filter(Boolean);
  return [
    `  title:  ${draft.title}`,
    `  body:   ${draft.body}`,
    `  as:     ${draft.category}, ${draft.severity}`,
    `  to:     ${named.map((kind) => `${kind} ${draft[kind].join(', ')}`).join('; ')}`,
    `  target: ${target.join(' ') || 'none'}`,
  ];
}

function describe({ line, event_id, type, notification, snapshot, reason }: Checked): string[] {
  if (reason) return [`Line ${line}: ${reason}`];
  const details = notification ? describeDraft(notification) : [`  snapshot: ${JSON.stringify(snapshot)}`];
  return [`Line ${line}: ${event_id} (${type})`, ...details];
}

/** Runs `belfry catalog check`. It reports on every event, and exits with 1 if any would be refused. */
export async function checkEvents(file: string, options: { json?: boolean }): Promise<void> {
  const check = await createEventCheck(operatorSettings());
  const report = Array.from(splitEvents(await readEventFile(file)), (event): Checked => {
    const verdict = check(event);
    if ('reason' in verdict) return { line: event.line, ...verdict };
    return { line: event.line, event_id: verdict.row.event_id, type: verdict.row.type, ...verdict.result };
  });
  printReport(report, options, (events) => events.flatMap(describe));
  const refused = report.filter((event) => event.reason);
  if (refused[0]) {
    const { line, reason } = refused[0];
    process.stderr.write(`belfry: ${refused.length} of ${report.length} would be refused. Line ${line}: ${reason}\n`);
    process.exitCode = 1;
  }
}

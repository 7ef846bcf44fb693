import { AUDIENCE_LISTS } from '../../../shared/catalog/audience.js';
import type { TypeDescription } from '../../../shared/catalog/describe.js';
import type { NotificationPreview, Preview } from '../../../shared/catalog/preview.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';

function describeType(description: TypeDescription): string[] {
  const { type, category, severity, label, fields, target_types } = description;
  const traits = [
    category,
    severity,
    description.has_tenant && 'by tenant',
    description.has_details && 'with details',
    description.has_deliver_at && 'reminder',
    description.bulk && 'bulk',
  ].filter(Boolean);
  return [
    category ? `${type} (${traits.join(', ')}): ${label}` : type,
    `  ${fields.join(', ')}`,
    ...(target_types.length > 0 ? [`  leads to ${target_types.join(', ')}`] : []),
  ];
}

async function list(operator: Operator): Promise<void> {
  const { describeTypes } = await import('../../../shared/catalog/describe.js');
  const { defaultsOf } = await import('../../../shared/catalog/catalog.js');
  const catalog = await operator.catalog();
  const types = describeTypes(catalog, defaultsOf(catalog, operator.settings).locale);
  operator.print(types, () => types.flatMap(describeType));
}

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

function describeTime(deliverAt: string): string {
  return Date.parse(deliverAt) > Date.now() ? deliverAt : `now, since ${deliverAt} has passed`;
}

function describeNotification(notification: NotificationPreview): string[] {
  const { title, body, category, severity, ref_type, ref_id, ref_key, thread, tenant, details } = notification;
  const { bulk, deliver_at } = notification;
  return [
    `  title:  ${title}`,
    ...(body === '' ? [] : [`  body:   ${body}`]),
    `  as:     ${category}, ${severity}${bulk ? ', bulk' : ''}`,
    ...(deliver_at ? [`  when:   ${describeTime(deliver_at)}`] : []),
    `  to:     ${describeRecipients(notification)}`,
    `  target: ${[ref_type, ref_id, ref_key].filter(Boolean).join(' ') || 'none'}`,
    ...(thread === null ? [] : [`  thread: ${thread}`]),
    ...(tenant ? [`  tenant: ${tenant}`] : []),
    ...(details ? [`  details: ${JSON.stringify(details)}`] : []),
  ];
}

function describeSnapshot({ unusable = [], ...applied }: NonNullable<Preview['snapshot']>): string[] {
  return [`  snapshot: ${JSON.stringify(applied)}`, ...unusable.map(({ reason }) => `  unusable: ${reason}`)];
}

function describePreview(preview: Preview): string[] {
  const { line, event_id, type, notification, snapshot, erasure, withdrawal, resolution, reason, error } = preview;
  if (error) return [`Line ${line}: ${reason}`, `  ${error.message}`, ...(error.at ? [`  at ${error.at}`] : [])];
  if (reason) return [`Line ${line}: ${reason}`];
  const heading = `Line ${line}: ${event_id} (${type})`;
  if (notification) return [heading, ...describeNotification(notification)];
  if (snapshot) return [heading, ...describeSnapshot(snapshot)];
  if (erasure) return [heading, `  erases: ${JSON.stringify(erasure)}`];
  if (resolution) return [heading, `  resolves: ${JSON.stringify(resolution)}`];
  return withdrawal ? [heading, `  withdraws: ${JSON.stringify(withdrawal)}`] : [heading];
}

/** Reports on every event, and exits with 1 if any would be refused. */
async function check(operator: Operator, file: string): Promise<void> {
  const { previewEvent } = await import('../../../shared/catalog/preview.js');
  const { readEventBatches } = await import('../event-file.js');
  const interpret = await operator.interpreter();
  const report: Preview[] = [];
  for await (const batch of readEventBatches(file, operator.terminal)) {
    for (const event of batch) report.push(previewEvent(interpret, event));
  }
  operator.print(report, () => report.flatMap(describePreview));
  const refused = report.filter((event) => event.reason);
  if (refused[0]) {
    const { line, reason } = refused[0];
    operator.warn(`${refused.length} of ${report.length} would be refused. Line ${line}: ${reason}`);
    operator.exitCode = 1;
  }
}

/** Declares `belfry catalog`. */
export function addCatalog(program: Command): void {
  const catalog = program.command('catalog').description('list the event types, or try events against them');
  catalog
    .command('list')
    .description('list the event types and their fields, those of CATALOG included')
    .jsonOption('print JSON, with a JSON Schema for the data of each type')
    .operate(list);
  catalog
    .command('check')
    .description("show the text that a file's events would give, without sending them")
    .argument('<file>', 'one event, an array or JSON Lines; "-" reads standard input')
    .jsonOption()
    .operate(check);
}

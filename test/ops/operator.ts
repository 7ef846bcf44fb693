import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, tempFolder } from '../support/run.js';
import { type Stack, startStack, type TestEvent } from '../support/stack.js';

/** Words that every `note` has, and that no operator's command may print. */
export const PRIVATE_TEXT = 'private words';

const CATALOG = `
  import { defineCatalog, entry, field } from '${pathToFileURL(join(ROOT, 'dist/shared/catalog/index.js'))}';
  const list = (name) => (name ? [name] : []);
  export default defineCatalog({
    targetTypes: ['task'],
    entries: {
      'task.noted': entry({
        category: 'approval',
        severity: 'info',
        label: { en: 'Note' },
        data: {
          task: field.targetId(),
          account: field.id().optional(),
          customer: field.id().optional(),
          group: field.id().optional(),
          shop: field.id().optional(),
          except: field.id().optional(),
        },
        recipients: (data) => ({
          accounts: list(data.account),
          customers: list(data.customer),
          groups: list(data.group),
          shops: list(data.shop),
          except: { accounts: list(data.except) },
        }),
        target: (data) => ({ type: 'task', id: data.task }),
        canMute: true,
        text: { en: () => ({ title: '${PRIVATE_TEXT}', body: '${PRIVATE_TEXT}' }) },
      }),
    },
  });`;

/** A relay and a writer, with what the tests of the operator's commands need. */
export interface OperatorStack extends Stack {
  /** Publishes the events and waits for their outcomes. */
  deliver(...events: TestEvent[]): Promise<void>;
  /** What a command prints for people. It must succeed. */
  text(...args: string[]): Promise<string>;
  /** What a command prints on standard error. It must fail, and print nothing else. */
  refusal(...args: string[]): Promise<string>;
}

/** Starts one, with a catalog that has the type of `note`. */
export async function startOperatorStack(): Promise<OperatorStack> {
  const path = join(tempFolder(), 'catalog.mjs');
  writeFileSync(path, CATALOG);
  const stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { CATALOG: path } });
  return Object.assign(stack, {
    async deliver(...events) {
      await stack.publish(...events);
      await stack.drained();
    },
    async text(...args) {
      const { code, stdout, stderr } = await stack.cli(args);
      if (code !== 0) throw new Error(stderr);
      return stdout;
    },
    async refusal(...args) {
      const { code, stdout, stderr } = await stack.cli(args);
      if (code !== 1 || stdout) throw new Error(`It was not refused: ${stdout}`);
      return stderr;
    },
  });
}

/** An event that leads to `task:ID`, for an `account`, `customer`, `group` or `shop`, and `except` one account. */
export function note(event_id: string, task: string, audience: object): TestEvent {
  return { event_id, type: 'task.noted', data: { task, ...audience } };
}

/** An account joins a group, unless `fields` say otherwise. */
export function membership(group: string, account_id: string, fields: object = {}): TestEvent {
  const data = { group, account_id, version: 1, member: true, ...fields };
  return { event_id: `${group}-${account_id}-v${data.version}`, type: 'directory.member.changed', data };
}

import { join } from 'node:path';
import { spawnService } from '../support/processes.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack, type TestEvent } from '../support/stack.js';

/** The body of every `note`, which no operator's command may print. */
export const PRIVATE_TEXT = 'Hello';

const CATALOG = join(ROOT, 'test/support/notes-catalog.mjs');

/** A relay and a writer, with what the tests of the operator's commands need. */
export interface OperatorStack extends Stack {
  /** Stops a service until the function that it returns is called. */
  suspend(name: string): Promise<() => Promise<void>>;
  /** What a command prints for people. It must succeed. */
  text(...args: string[]): Promise<string>;
  /** What a command prints on standard error. It must fail, and print nothing else. */
  refusal(...args: string[]): Promise<string>;
}

/** Starts one, by default with a catalog that has the type of `note`. */
export async function startOperatorStack(env: object = {}): Promise<OperatorStack> {
  const stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { CATALOG, ...env } });
  return Object.assign(stack, {
    async suspend(name) {
      await stack.services[name].stop();
      return async () => {
        stack.services[name] = spawnService(name, stack.env);
        await stack.services[name].ready();
      };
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
export function note(event_id: string, task: string, { account, customer, group, shop, except }): TestEvent {
  const list = (id?: string) => (id ? [id] : []);
  const to = { accounts: list(account), customers: list(customer), groups: list(group), shops: list(shop) };
  return { event_id, type: 'note.open', data: { task, to: { ...to, except: { accounts: list(except) } } } };
}

/** An account joins a group, unless `fields` say otherwise. */
export function membership(group: string, account_id: string, fields: object = {}): TestEvent {
  const data = { group, account_id, version: 1, member: true, ...fields };
  return { event_id: `${group}-${account_id}-v${data.version}`, type: 'directory.member.changed', data };
}

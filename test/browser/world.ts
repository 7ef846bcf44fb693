import { randomUUID } from 'node:crypto';
import { connect } from '@nats-io/transport-node';
import type { BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, vi } from 'vitest';
import type { Family } from '../../shared/contract/constants.js';
import { answerAccess } from '../../shared/producer/index.js';
import { type Stack, type StackOptions, startStack } from '../support/stack.js';
import { newPage, sharedBrowser } from './browser.js';
import { type HostApp, startHostSite } from './host-site.js';
import { installHost, refundRef, Visitor } from './visitor.js';

/** A recipient with an inbox of their own. */
export interface User {
  id: string;
  family: Family;
  token: string;
  /** Adds rows, each newer than the last, titled "N1", "N2" and so on unless they say otherwise. */
  receive(rows: number | object[], through?: { query(text: string, values: unknown[]): unknown }): Promise<void>;
  /** Hides the row with this title, as a withdrawal does. */
  withdraw(title: string): Promise<unknown>;
  /** The titles of the rows that are unread in the database. */
  unread(): Promise<string[]>;
}

/** What the host's page shows besides the bell, and what its code is given. */
export interface VisitOptions extends BrowserContextOptions {
  panel?: 'belfry-center' | 'belfry-list' | 'belfry-preferences';
  app?: HostApp;
  lang?: string;
  dir?: 'ltr' | 'rtl';
  /** Lets the page's clock run, which it otherwise does only in `Visitor.wait`. */
  realTime?: boolean;
  host?: object;
  /** Runs before the page loads. */
  before?(visitor: Visitor): Promise<unknown>;
}

const INSERT = `
  INSERT INTO tb_notification
    (id, event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_id, is_read, created_at,
     thread, tenant, details)
  SELECT coalesce(id, nextval('tb_notification_id_seq')), gen_random_uuid(), $1, $2, category, type, severity, title, body,
    ref_type, ref_id, coalesce(is_read, false), coalesce(created_at, now()), thread, tenant, details
  FROM json_populate_recordset(NULL::tb_notification, $3)`;

const ROW = { category: 'approval', type: 'refund.approved', severity: 'info', body: 'Some text.' };

const site = await startHostSite();

async function startServers(options: StackOptions = {}): Promise<Stack> {
  const env = { CORS_ORIGINS: site.url, LOCALE: 'en', ...options.env };
  const [stack] = await Promise.all([startStack({ services: ['query-api'], ...options, env }), sharedBrowser()]);
  // Every id in these tests is beyond what a JavaScript number holds exactly.
  await stack.database.query('ALTER TABLE tb_notification ALTER id RESTART 9007199254740993');
  return stack;
}

/** The service that owns refunds and cards. It allows all but the id `deleted`, and fails while `isDown`. */
export const owner = { isDown: false };

async function answerAccessChecks(world: World): Promise<void> {
  const nats = await connect({ servers: world.stack.nats.url });
  const decide = ({ target_id }: { target_id: string | null }) => {
    if (owner.isDown) throw new Error('down');
    return target_id !== 'deleted';
  };
  answerAccess(nats, 'refund_detail', decide, { onError: () => undefined });
  answerAccess(nats, 'card_detail', decide);
  await nats.flush();
  // query-api is ready before it has reached NATS.
  const user = await world.user([{ id: '1', ...refundRef('1') }]);
  const ask = { headers: { authorization: `Bearer ${user.token}` } };
  const url = `${world.stack.apiUrl}/api/admin/notifications/1/target`;
  await vi.waitUntil(async () => (await fetch(url, ask)).ok, 45_000);
}

/** Each test has users of its own, so one stack serves all the files of a worker. It ends with the worker. */
let sharedStack: Stack | undefined;

/** Chromium, a host's site and a real query-api. With `options`, the file gets servers of its own. */
export class World {
  stack!: Stack;

  constructor(options?: StackOptions) {
    beforeAll(async () => {
      this.stack = (!options && sharedStack) || (await startServers(options));
      if (options || sharedStack) return;
      await answerAccessChecks(this);
      sharedStack = this.stack;
    });
    if (options) afterAll(() => this.stack?.stop());
  }

  /** Serves a page on the host's origin, and returns its URL. */
  serve(path: string, html: string): string {
    site.examples.set(path, html);
    return site.url + path;
  }

  /** A new recipient who has received `rows`. */
  async user(rows: number | object[] = 0, family: Family = 'admin'): Promise<User> {
    const { query } = this.stack.database;
    const id = randomUUID();
    let received = 0;
    const user: User = {
      id,
      family,
      token: await this.stack.token(family, id),
      async receive(rows, through = { query }) {
        const given = typeof rows === 'number' ? Array<object>(rows).fill({}) : rows;
        const filled = given.map((row) => ({ ...ROW, title: `N${++received}`, ...row }));
        await through.query(INSERT, [family === 'admin' ? 'account' : 'personal_customer', id, JSON.stringify(filled)]);
      },
      withdraw: (title) =>
        query('UPDATE tb_notification SET expires_at = now() WHERE recipient_id = $1 AND title = $2', [id, title]),
      async unread() {
        const unread = await query(
          'SELECT title FROM tb_notification WHERE recipient_id = $1 AND NOT is_read ORDER BY id',
          [id],
        );
        return unread.map((row) => row.title);
      },
    };
    await user.receive(rows);
    return user;
  }

  /** Opens the host's page as `user`. */
  async visit({ token, family }: User, options: VisitOptions = {}): Promise<Visitor> {
    const { panel = '', app = 'fixed', lang = 'en', dir = 'ltr', realTime, host, before, ...context } = options;
    const visitor = new Visitor(await newPage(context));
    if (!realTime) {
      await visitor.page.clock.install({ time: Date.now() - 600_000 });
      await visitor.page.clock.pauseAt(Date.now());
    }
    await visitor.page.context().addInitScript(installHost, { apiUrl: this.stack.apiUrl, token, family, ...host });
    await before?.(visitor);
    await visitor.page.goto(`${site.url}/?${new URLSearchParams({ panel, app, lang, dir })}`);
    if (!before) await visitor.settled();
    return visitor;
  }
}

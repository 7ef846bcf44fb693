import { randomUUID } from 'node:crypto';
import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import type { Family } from '../../shared/contract/constants.js';
import { type Stack, type StackOptions, startStack } from '../support/stack.js';
import { launchBrowser, newPage } from './browser.js';
import { type HostApp, startHostSite } from './host-site.js';
import { installHost, Visitor } from './visitor.js';

/** A recipient with an inbox of their own. */
export interface User {
  id: string;
  family: Family;
  token: string;
  /** Adds rows, each newer than the last, titled "N1", "N2" and so on unless they say otherwise. */
  receive(rows: number | object[], through?: { query(text: string, values: unknown[]): unknown }): Promise<void>;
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
     thread)
  SELECT coalesce(id, nextval('tb_notification_id_seq')), gen_random_uuid(), $1, $2, category, type, severity, title, body,
    ref_type, ref_id, coalesce(is_read, false), coalesce(created_at, now()), thread
  FROM json_populate_recordset(NULL::tb_notification, $3)`;

const ROW = { category: 'approval', type: 'refund.approved', severity: 'info', body: 'Some text.' };

/** Chromium, a host's site and a real query-api, for the tests of one file. */
export class World {
  stack!: Stack;
  #browser!: Browser;
  #site!: Awaited<ReturnType<typeof startHostSite>>;

  constructor(options: StackOptions = {}) {
    beforeAll(async () => {
      this.#site = await startHostSite();
      const env = { CORS_ORIGINS: this.#site.url, LOCALE: 'en', ...options.env };
      const stack = startStack({ services: ['query-api'], ...options, env });
      [this.stack, this.#browser] = await Promise.all([stack, launchBrowser()]);
      // Every id in these tests is beyond what a JavaScript number holds exactly.
      await this.stack.database.query('ALTER TABLE tb_notification ALTER id RESTART 9007199254740993');
    });
    afterAll(() => Promise.all([this.#browser?.close(), this.stack?.stop(), this.#site?.stop()]));
  }

  /** Serves a page on the host's origin, and returns its URL. */
  serve(path: string, html: string): string {
    this.#site.examples.set(path, html);
    return this.#site.url + path;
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
    const visitor = new Visitor(await newPage(this.#browser, context));
    if (!realTime) {
      await visitor.page.clock.install({ time: Date.now() - 600_000 });
      await visitor.page.clock.pauseAt(Date.now());
    }
    await visitor.page.context().addInitScript(installHost, { apiUrl: this.stack.apiUrl, token, family, ...host });
    await before?.(visitor);
    await visitor.page.goto(`${this.#site.url}/?${new URLSearchParams({ panel, app, lang, dir })}`);
    if (!before) await visitor.settled();
    return visitor;
  }
}

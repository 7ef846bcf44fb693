import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Family } from 'belfry/inbox';
import { type Context, Hono } from 'hono';
import type pg from 'pg';
import { type Claim, readRecord, setPermission } from './access.js';
import { ACTIONS, isKeyOf, PEOPLE } from './cast.js';
import { loopbackOnly, sameOriginOnly, strictHeaders } from './guards.js';
import { transact } from './transactions.js';

/** What the routes need from `belfry dev`. */
export interface AppOptions {
  apiUrl: string;
  /** Stands in for the host's own sign-in. */
  signToken(family: Family, id: string): string | Promise<string>;
}

const PUBLIC = fileURLToPath(new URL('./public', import.meta.url));
const RECORD = '/api/people/:person{\\w+}/records/:type{\\w+}/:id{[\\w.-]+}';

const claimOf = (c: Context): Claim => ['person', 'type', 'id'].map((name) => c.req.param(name)) as Claim;

/** The demo's page and the business API behind it. */
export function createApp(pool: pg.Pool, { apiUrl, signToken }: AppOptions): Hono {
  const app = new Hono();
  app.use(loopbackOnly, strictHeaders(apiUrl), (c, next) => {
    c.header('cache-control', 'no-store');
    return next();
  });
  app.use('/api/*', sameOriginOnly);

  app.get('/api/config', (c) => c.json({ apiUrl }));

  app.post('/api/people/:person/token', async (c) => {
    const person = c.req.param('person');
    if (!isKeyOf(PEOPLE, person)) return c.notFound();
    return c.json({ token: await signToken(PEOPLE[person].family, PEOPLE[person].id) });
  });

  app.post('/api/actions/:action', async (c) => {
    const action = c.req.param('action');
    if (!isKeyOf(ACTIONS, action)) return c.notFound();
    return c.json(await transact(pool, action, c.req.query('locale') === 'en' ? 'en' : 'zh-CN'));
  });

  // A notification's link grants nothing: the page checks the permission itself, as it would without Belfry.
  app.get(RECORD, async (c) => c.json((await readRecord(pool, claimOf(c))) ?? null));

  app.on(['PUT', 'DELETE'], `${RECORD}/permission`, async (c) => {
    await setPermission(pool, claimOf(c), c.req.method === 'PUT');
    return c.json(null);
  });

  app.on('GET', ['/', '/notifications', '/records/:type/:id'], serveStatic({ root: PUBLIC, path: 'index.html' }));
  app.get('*', serveStatic({ root: PUBLIC }));
  return app;
}

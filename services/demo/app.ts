import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Family } from 'belfry/inbox';
import type { BelfryEvent } from 'belfry/producer';
import { type Context, Hono } from 'hono';
import type pg from 'pg';
import { type RecordAccess, readRecord, setPermission } from './access.js';
import { ACTIONS, isKeyOf, type Language, PEOPLE } from './cast.js';
import { loopbackOnly, sameOriginOnly, strictHeaders } from './guards.js';
import { chooseLanguage } from './language.js';
import { runAction } from './transactions.js';

/** What the routes need from `belfry dev`. */
export interface AppOptions {
  apiUrl: string;
  /** Stands in for the host's own sign-in. */
  signToken(family: Family, id: string): string | Promise<string>;
  /** The sample events that fit the catalog. */
  sample(language: Language): BelfryEvent[];
}

const PUBLIC = fileURLToPath(new URL('./public', import.meta.url));
const RECORD = '/api/people/:person{\\w+}/records/:type{\\w+}/:id{[\\w.-]+}';

const accessOf = (c: Context): RecordAccess =>
  ['person', 'type', 'id'].map((name) => c.req.param(name)) as RecordAccess;

const languageOf = (c: Context): Language => (c.req.query('locale') === 'en' ? 'en' : 'zh-CN');

/** The demo's page and the business API behind it. */
export function createApp(pool: pg.Pool, { apiUrl, signToken, sample }: AppOptions): Hono {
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

  app.put('/api/language', async (c) => {
    const language = languageOf(c);
    await chooseLanguage(pool, language, sample(language), c.req.raw.signal);
    return c.json(null);
  });

  app.post('/api/actions/:action', async (c) => {
    const action = c.req.param('action');
    if (!isKeyOf(ACTIONS, action)) return c.notFound();
    return c.json(await runAction(pool, action, languageOf(c)));
  });

  // A notification's link grants nothing: the page checks the permission itself, as it would without Belfry.
  app.get(RECORD, async (c) => c.json((await readRecord(pool, accessOf(c))) ?? null));

  app.on(['PUT', 'DELETE'], `${RECORD}/permission`, async (c) => {
    await setPermission(pool, accessOf(c), c.req.method === 'PUT');
    return c.json(null);
  });

  app.on(
    'GET',
    ['/', '/notifications', '/preferences', '/records/:type/:id'],
    serveStatic({ root: PUBLIC, path: 'index.html' }),
  );
  app.get('*', serveStatic({ root: PUBLIC }));
  return app;
}

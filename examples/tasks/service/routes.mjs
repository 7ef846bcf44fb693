// The page's files, the product's API under /app, and Belfry's API under /api.
import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { sign } from 'hono/jwt';
import { proxy } from 'hono/proxy';
import { secureHeaders } from 'hono/secure-headers';
import { z } from 'zod';
import { addComment, addReminder, addTask, completeTask, findTask, setLanguage, transaction } from './tasks.mjs';

const TOKEN_SECONDS = 3600;

const PEOPLE = `
  SELECT id, name, language, ARRAY(SELECT org_id FROM tasks.member WHERE person_id = person.id) AS org_ids
  FROM tasks.person`;

const LATEST_TASKS = `
  SELECT id, title, done, ARRAY(
    SELECT json_build_object('author_name', author_name, 'text', text) FROM tasks.comment
    WHERE org_id = task.org_id AND task_id = task.id ORDER BY id DESC LIMIT 100
  ) AS comments
  FROM tasks.task WHERE org_id = $1 ORDER BY created_at DESC LIMIT 100`;

// PostgreSQL cannot store a NUL.
const text = (limit) =>
  z
    .string()
    .trim()
    .min(1)
    .max(limit)
    .regex(/^[^\0]*$/);

/** The request's JSON, if it has these fields. */
async function readBody(c, fields) {
  const { data, error } = z.object(fields).safeParse(await c.req.json().catch(() => undefined));
  if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
  return data;
}

/** What a person who has signed in can do. */
function createApi(pool, jwtSecret) {
  const api = new Hono();
  const findPerson = async (id) => (await pool.query(`${PEOPLE} WHERE id = $1`, [id])).rows[0];

  // This stands in for your sign-in: it believes a header, which a browser lets no other site send.
  api.use(async (c, next) => {
    c.set('person', await findPerson(c.req.header('x-person')));
    return c.var.person ? next() : c.text('There is no such person.', 401);
  });
  api.use('/orgs/:org/*', (c, next) => (c.var.person.org_ids.includes(c.req.param('org')) ? next() : c.notFound()));

  api.get('/session', async (c) => {
    const people = await pool.query(`${PEOPLE} ORDER BY id`);
    const orgs = await pool.query('SELECT id, name FROM tasks.org WHERE id = ANY ($1) ORDER BY id', [
      c.var.person.org_ids,
    ]);
    return c.json({ me: c.var.person, people: people.rows, orgs: orgs.rows });
  });

  // Belfry checks the token with the same secret, and takes the account from `sub`.
  api.post('/token', async (c) => {
    const exp = Math.floor(Date.now() / 1000) + TOKEN_SECONDS;
    return c.json(await sign({ sub: c.var.person.id, exp }, jwtSecret, 'HS256'));
  });

  api.put('/language', async (c) => {
    const { language } = await readBody(c, { language: z.enum(['en', 'de', 'zh']) });
    await transaction(pool, (tx) => setLanguage(tx, c.var.person, language));
    return c.json(null);
  });

  api.get('/orgs/:org/tasks', async (c) => c.json((await pool.query(LATEST_TASKS, [c.req.param('org')])).rows));

  api.post('/orgs/:org/tasks', async (c) => {
    const orgId = c.req.param('org');
    const body = await readBody(c, { title: text(100), assignee_id: text(100) });
    const assignee = await findPerson(body.assignee_id);
    if (!assignee?.org_ids.includes(orgId)) return c.text('The assignee is not in this organisation.', 400);
    return c.json(await transaction(pool, (tx) => addTask(tx, c.var.person, orgId, body)));
  });

  /** Adds a route that changes one task, in one transaction. */
  function onTask(action, fields, change) {
    api.post(`/orgs/:org/tasks/:task/${action}`, async (c) => {
      const body = await readBody(c, fields);
      await transaction(pool, async (tx) => {
        const task = await findTask(tx, c.var.person.id, c.req.param('org'), c.req.param('task'));
        if (!task) throw new HTTPException(404, { message: 'There is no such task.' });
        await change(tx, c.var.person, task, body);
      });
      return c.json(null);
    });
  }
  onTask('complete', {}, completeTask);
  onTask('comment', { text: text(1000) }, (tx, person, task, body) => addComment(tx, person, task, body.text));
  onTask('remind', { seconds: z.coerce.number().min(1).max(86_400) }, (tx, person, task, { seconds }) =>
    addReminder(tx, person, task, new Date(Date.now() + seconds * 1000)),
  );
  return api;
}

/** Everything that the service answers over HTTP. */
export function createApp({ pool, apiUrl, jwtSecret }) {
  const app = new Hono();
  const fileOf = (specifier) => fileURLToPath(import.meta.resolve(specifier));

  // Anybody can sign in here, so a site that points its own name at this machine must get nothing.
  app.use((c, next) => {
    const isLoopback = ['127.0.0.1', 'localhost'].includes(new URL(c.req.url).hostname);
    return isLoopback ? next() : c.text('Use 127.0.0.1 or localhost.', 403);
  });
  app.use(secureHeaders({ contentSecurityPolicy: { defaultSrc: ["'self'"] }, strictTransportSecurity: false }));

  app.route('/app', createApi(pool, jwtSecret));
  // On the page's own origin, Belfry needs no CORS_ORIGINS. In production, your reverse proxy does this.
  app.all('/api/*', (c) => proxy(apiUrl + c.req.path + new URL(c.req.url).search, c.req.raw));

  // A page that has a bundler imports these two by name.
  app.get('/belfry/inbox.js', serveStatic({ path: fileOf('belfry/inbox.min.js') }));
  app.get('/belfry/de.js', serveStatic({ path: fileOf('belfry/inbox/messages/de') }));
  app.get('*', serveStatic({ root: fileOf('../page') }));
  return app;
}

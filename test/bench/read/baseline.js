// The routes as one would first write them with Hono, jose and MikroORM, and a constant, which is the ceiling.
import { serve } from '@hono/node-server';
import { defineEntity, MikroORM, p, raw } from '@mikro-orm/postgresql';
import { Hono } from 'hono';
import { jwtVerify } from 'jose';
import { pino } from 'pino';

const Notification = defineEntity({
  name: 'Notification',
  tableName: 'tb_notification',
  properties: {
    id: p.bigint('string').primary(),
    recipient_kind: p.text().hidden(),
    recipient_id: p.text().hidden(),
    category: p.text(),
    type: p.text(),
    severity: p.text(),
    title: p.text(),
    body: p.text(),
    ref_type: p.text().nullable(),
    ref_id: p.text().nullable(),
    ref_key: p.text().nullable(),
    is_read: p.boolean(),
    read_at: p.datetime().nullable(),
    expires_at: p.datetime().nullable().hidden(),
    created_at: p.datetime(),
  },
});

const { DATABASE_URL, ADMIN_JWT_SECRET, HOST, PORT } = process.env;
const orm = await MikroORM.init({ clientUrl: DATABASE_URL, entities: [Notification], pool: { max: 10 } });
const algorithm = { name: 'HMAC', hash: 'SHA-256' };
const key = await crypto.subtle.importKey('raw', Buffer.from(ADMIN_JWT_SECRET), algorithm, false, ['verify']);
const log = pino();

const ok = (c, data) => c.json({ code: 0, msg: 'ok', data, timestamp: new Date().toISOString() });
const owned = (c) => ({ recipient_kind: 'account', recipient_id: c.get('account') });
const shown = (c) => ({ ...owned(c), $or: [{ expires_at: null }, { expires_at: { $gt: new Date() } }] });
const unread = (c) => ({ ...shown(c), is_read: false });

const app = new Hono();
app.get('/constant', (c) => c.json({ code: 0, msg: 'ok', data: { count: 7, display_count: '7' } }));
const routes = app.basePath('/api/admin/notifications');
routes.use(async (c, next) => {
  const started = performance.now();
  const { payload } = await jwtVerify(c.req.header('authorization').slice(7), key, { algorithms: ['HS256'] });
  c.set('account', payload.sub);
  await next();
  const { method, path } = c.req;
  log.info({ method, path, status: c.res.status, account: payload.sub, duration_ms: performance.now() - started });
});
routes.get('/unread-count', async (c) => {
  const count = await orm.em.fork().count(Notification, unread(c));
  return ok(c, { count, display_count: count > 99 ? '99+' : String(count) });
});
routes.get('/unread-summary', async (c) => {
  const query = orm.em.fork().createQueryBuilder(Notification);
  const rows = await query
    .select(['category', raw('count(*)::int AS n')])
    .where(unread(c))
    .groupBy('category')
    .execute();
  const summary = { total: 0, approval: 0, expiry: 0, sync: 0, system: 0 };
  for (const { category, n } of rows) Object.assign(summary, { [category]: n, total: summary.total + n });
  return ok(c, summary);
});
routes.get('/', async (c) => {
  const page = { orderBy: { created_at: 'desc', id: 'desc' }, limit: 20 };
  const [items, total] = await orm.em.fork().findAndCount(Notification, shown(c), page);
  return ok(c, { items, total, page: 1, page_size: 20 });
});
routes.put('/:id/read', async (c) => {
  const row = { ...owned(c), id: c.req.param('id'), is_read: false };
  await orm.em.fork().nativeUpdate(Notification, row, { is_read: true, read_at: new Date() });
  return ok(c, null);
});

serve({ fetch: app.fetch, hostname: HOST, port: Number(PORT) }, () => console.error('ready'));

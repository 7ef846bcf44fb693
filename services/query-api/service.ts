import { Bus } from '../../shared/bus/connection.js';
import { registerService } from '../../shared/bus/services-api.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import { Database } from '../../shared/database/database.js';
import { waitForSchema } from '../../shared/database/schema-check.js';
import type { Service } from '../../shared/runtime/service.js';
import { createAccessCheck } from './access-check.js';
import { createApp } from './app.js';
import { readAuthRules } from './auth/rules.js';
import { createAccessLog } from './http/access-log.js';
import { Responder } from './http/responder.js';
import { serve } from './http/server.js';

/** The HTTP API of both families. It needs PostgreSQL to be ready, and NATS only to resolve targets. */
export const service: Service = {
  name: 'query-api',
  opsPort: 9463,
  async start(context) {
    const { settings, metrics } = context;
    const database = new Database(settings);
    context.defer(() => database.close());
    const auth = readAuthRules(settings);
    const locale = settings.get('LOCALE');
    const responder = new Responder(settings.optional('CORS_ORIGINS') ?? [], createAccessLog(context));
    const catalog = await loadCatalog(settings.optional('CATALOG'));
    const bus = new Bus(context);
    registerService(context, bus, database);

    const checkAccess = createAccessCheck(bus, catalog.targetTypes, metrics);
    // Slow lists, or slow read-alls, leave connections free for the counts.
    const statements = Math.ceil(settings.get('DATABASE_POOL_SIZE') / 4);
    await serve(context, createApp({ database, statements, catalog, locale, checkAccess }, auth, responder), responder);
    await Promise.all([waitForSchema(context, database), bus.tried]);
  },
};

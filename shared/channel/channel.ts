import { buildCatalog, defaultsOf } from '../catalog/catalog.js';
import { createInterpreter } from '../catalog/interpret.js';
import { Database } from '../postgres/client/database.js';
import { Settings } from '../runtime/settings.js';
import { deliveries } from './deliveries.js';
import type { Channel, ChannelOptions } from './types.js';
import { unread } from './unread.js';

/** Expanding "everyone" in a large directory takes seconds. */
const DEADLINE_MS = 60_000;

/** Opens a channel. It connects when it is first used. */
export function createChannel(options: ChannelOptions): Channel {
  const settings = new Settings({
    DATABASE_URL: options.databaseUrl,
    // They gain a channel nothing, and not every pooler takes them.
    DATABASE_PREPARED_STATEMENTS: 'off',
    LOCALE: options.locale,
    TIME_ZONE: options.timeZone,
  });
  const catalog = buildCatalog(options.catalog);
  const defaults = defaultsOf(catalog, settings);
  const database = new Database(settings, { deadlineMs: DEADLINE_MS });
  const context = { database, catalog, defaults, interpreter: createInterpreter(catalog, defaults) };
  return {
    deliveries: (event) => deliveries(context, event),
    unread: (span) => unread(context, span),
    close: () => database.close(),
  };
}

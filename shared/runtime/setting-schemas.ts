import { CATALOG_SETTINGS } from './settings/catalog.js';
import { DATABASE_SETTINGS } from './settings/database.js';
import { HTTP_SETTINGS } from './settings/http.js';
import { NATS_SETTINGS } from './settings/nats.js';
import { OPERATIONS_SETTINGS } from './settings/operations.js';

export type { Setting } from './settings/setting.js';

/** Every setting of every service and command. */
export const SETTINGS = {
  ...DATABASE_SETTINGS,
  ...NATS_SETTINGS,
  ...HTTP_SETTINGS,
  ...CATALOG_SETTINGS,
  ...OPERATIONS_SETTINGS,
};

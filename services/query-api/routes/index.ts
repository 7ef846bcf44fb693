import { OpenAPIHono } from '@hono/zod-openapi';
import type { Env } from '../http/env.js';
import { refuseInvalid } from '../http/validation.js';
import type { FamilyApp, FamilyContext } from './family.js';
import { addCategories, addTypes } from './labels.js';
import { addMarkAll, addMarkOne } from './marking.js';
import { addPreferences } from './preferences.js';
import { addList, addUnreadCount, addUnreadCounts, addUnreadSummary } from './reading.js';
import { addTarget } from './target.js';

/** The routes of one family, with paths below the family's own. Fixed paths come before those with an `{id}`. */
export function createFamilyApp(family: FamilyContext): FamilyApp {
  const app = new OpenAPIHono<Env>({ defaultHook: refuseInvalid });
  const isBackOffice = family.name === 'admin';
  addUnreadCount(app, family);
  if (isBackOffice) addUnreadSummary(app, family);
  addUnreadCounts(app, family);
  addList(app, family);
  addCategories(app, family);
  addTypes(app, family);
  addPreferences(app, family);
  addMarkAll(app, family);
  addMarkOne(app, family);
  if (isBackOffice) addTarget(app, family);
  return app;
}

import { OpenAPIHono } from '@hono/zod-openapi';
import { FAMILY_PATHS } from '../../shared/contract/constants.js';
import { ApiError } from './api-error.js';
import { addDocs, type DocsOptions } from './docs/index.js';
import { type AccessLog, logRequests } from './http/access-log.js';
import { allowOrigins, answerPreflights } from './http/cors.js';
import type { Env } from './http/env.js';
import { fail } from './http/envelope.js';
import { CachingRouter } from './http/router.js';
import type { FamilyContext } from './routes/family.js';
import { createFamilyApp } from './routes/index.js';

/** Mounts the families of routes, their OpenAPI document and its reference page. */
export function createApp(
  families: FamilyContext[],
  origins: string[],
  accessLog: AccessLog,
  docs: DocsOptions,
): OpenAPIHono<Env> {
  const app = new OpenAPIHono<Env>({ strict: false, router: new CachingRouter() });
  app.use(logRequests(accessLog));
  app.options('*', answerPreflights(origins));
  if (origins.length > 0) app.use(allowOrigins(origins));
  for (const family of families) app.route(FAMILY_PATHS[family.name], createFamilyApp(family));
  addDocs(app, docs);
  app.notFound((context) => fail(new ApiError('not_found'), context));
  app.onError(fail);
  return app;
}

import type { RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { FAMILY_PATHS, type Family } from '../../../shared/contract/constants.js';
import { about, envelopeOf } from '../../../shared/contract/http.js';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { IdPath } from '../../../shared/contract/http-requests.js';
import { VERSION } from '../../../shared/runtime/package.js';
import type { App } from '../app.js';
import type { Route } from './route.js';

/** The generated OpenAPI document. */
export type OpenApiDocument = ReturnType<App['getOpenAPI31Document']>;

const FAMILIES: Record<Family, { description: string }> = {
  admin: about('后台账号', 'Back-office accounts'),
  customer: about('个人客户', 'Personal customers'),
};

const json = (schema: z.ZodType): Record<string, { schema: z.ZodType }> => ({ 'application/json': { schema } });
const Failure = envelopeOf(z.null()).meta({ id: 'Failure' });

const FAILURES: RouteConfig['responses'] = {};
for (const { status } of Object.values(API_ERRORS)) {
  const errors = Object.values(API_ERRORS).filter((error) => error.status === status);
  const description = errors.map(({ code, msg }) => `${code}: ${msg}`).join(' ');
  if (status !== 404) FAILURES[status] = { description, content: json(Failure) };
}

/** A route of one family, as the OpenAPI generator takes it. */
export function describeRoute(route: Route, family: Family): RouteConfig {
  return {
    operationId: family + route.name,
    method: route.method,
    path: FAMILY_PATHS[family] + route.path,
    summary: route.summary.description,
    tags: [family],
    security: [{ [family]: [] }],
    request: {
      params: route.path.includes('{id}') ? IdPath : undefined,
      query: route.query,
      body: route.body && { required: false, content: json(route.body) },
    },
    responses: { 200: { ...about('成功', 'Success'), content: json(envelopeOf(route.data)) }, ...FAILURES },
  };
}

/** The document of the routes that the app has registered. */
export function openApiDocument(app: App): OpenApiDocument {
  const tags = Object.entries(FAMILIES).map(([name, { description }]) => ({ name, description }));
  for (const { name, description } of tags) {
    app.openAPIRegistry.registerComponent('securitySchemes', name, { type: 'http', scheme: 'bearer', description });
  }
  const info = {
    title: 'Belfry',
    version: VERSION,
    ...about('站内通知。接收人只由令牌决定。', 'In-app notifications. The token alone decides whose inbox it is.'),
  };
  return app.getOpenAPI31Document({ openapi: '3.1.0', info, tags });
}

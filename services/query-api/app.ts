import { OpenAPIHono } from '@hono/zod-openapi';
import type { Family } from '../../shared/contract/constants.js';
import { ApiError } from './api-error.js';
import { createAuthenticator } from './auth/authenticator.js';
import type { AuthRules } from './auth/rules.js';
import type { Exchange } from './http/exchange.js';
import { RateLimit } from './http/rate-limit.js';
import type { Responder } from './http/responder.js';
import { SCOPES } from './inbox/scope.js';
import { DOCS_HEADERS, docsPage } from './routes/docs-page.js';
import { createHandler } from './routes/handler.js';
import { describeRoute, openApiDocument } from './routes/openapi.js';
import type { Backend } from './routes/route.js';
import { ROUTES } from './routes/routes.js';

/** The Hono application. Each request's environment is its `Exchange`. */
export type App = OpenAPIHono<{ Bindings: Exchange }>;

/** Mounts both families of routes, their OpenAPI document and its reference page. */
export function createApp(backend: Backend, auth: Record<Family, AuthRules | undefined>, responder: Responder): App {
  const app: App = new OpenAPIHono({ strict: false });

  for (const family of ['admin', 'customer'] as const) {
    const gate = { scope: SCOPES[family], authenticate: createAuthenticator(auth[family]), rateLimit: new RateLimit() };
    for (const route of ROUTES.filter(({ adminOnly }) => family === 'admin' || !adminOnly)) {
      const described = describeRoute(route, family);
      const handle = createHandler(route, backend, gate);
      app.openAPIRegistry.registerPath(described);
      app.on(route.method, described.path.replace('{id}', ':id'), async (context) => {
        context.env.route = described.path;
        return responder.succeed(context.env, await handle(context));
      });
    }
  }

  const document = openApiDocument(app);
  const pages = [
    ['/openapi.json', JSON.stringify(document), {}],
    ['/docs', docsPage(document), DOCS_HEADERS],
  ] as const;
  for (const [path, body, headers] of pages) {
    app.get(path, ({ env: exchange }) => {
      exchange.route = path;
      return responder.send(exchange, 200, body, headers);
    });
  }

  app.notFound(({ env: exchange, req }) => {
    if (req.method !== 'OPTIONS' || !req.header('origin')) return responder.fail(exchange, new ApiError('not_found'));
    exchange.route = 'preflight';
    return responder.preflight(exchange);
  });
  app.onError((error, { env: exchange }) => responder.fail(exchange, error));
  return app;
}

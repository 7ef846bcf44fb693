import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Family } from '../../../shared/contract/constants.js';
import { about } from '../../../shared/contract/http-fields.js';
import { VERSION } from '../../../shared/runtime/package.js';
import type { AuthRules } from '../auth/rules.js';
import type { Env } from '../http/env.js';
import { respond } from '../http/envelope.js';
import type { OpenApiDocument } from './document.js';
import { referencePage } from './page.js';
import { describeToken } from './tokens.js';

const FAMILIES: Record<Family, { name: { description: string }; kind: string }> = {
  admin: { name: about('后台账号', 'Back-office accounts'), kind: 'account' },
  customer: { name: about('个人客户', 'Personal customers'), kind: 'customer' },
};

/** The page loads nothing and runs nothing. */
const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
};

/** What the reference says of this server. */
export interface DocsOptions {
  rules: Record<Family, AuthRules | undefined>;
  /** People whose inboxes have something to show. Only `belfry dev` knows any. */
  exampleIds: Partial<Record<Family, string>>;
}

function describeApi(app: OpenAPIHono<Env>, { rules }: DocsOptions): OpenApiDocument {
  for (const family of Object.keys(FAMILIES) as Family[]) {
    const description = describeToken(family, rules[family]);
    app.openAPIRegistry.registerComponent('securitySchemes', family, { type: 'http', scheme: 'bearer', description });
  }
  const info = {
    title: 'Belfry',
    version: VERSION,
    ...about('站内通知。接收人只由令牌决定。', 'In-app notifications. The token alone decides whose inbox it is.'),
  };
  const tags = Object.entries(FAMILIES).map(([family, { name }]) => ({ name: family, description: name.description }));
  return app.getOpenAPI31Document({ openapi: '3.1.0', info, tags }) as unknown as OpenApiDocument;
}

/** The shell's lines that a family's examples need. `belfry token` can sign only with a shared secret. */
function shellSetup(origin: string, family: Family, { rules, exampleIds }: DocsOptions): string {
  const { kind } = FAMILIES[family];
  const id = exampleIds[family] ?? `"$${kind.toUpperCase()}_ID"`;
  const command = `$(npx belfry token --${kind} ${id})`;
  const token = rules[family]?.method === 'JWT_SECRET' ? command : '"$YOUR_TOKEN"';
  return `API='${origin.replaceAll("'", '%27')}'\nTOKEN=${token}`;
}

/** Adds `/openapi.json` and `/docs`, which describe the routes that the app has so far. */
export function addDocs(app: OpenAPIHono<Env>, options: DocsOptions): void {
  let described: OpenApiDocument | undefined;
  const document = (): OpenApiDocument => (described ??= describeApi(app, options));
  app.get('/openapi.json', (context) => respond(context, 200, JSON.stringify(document())));
  app.get('/docs', (context) => {
    const { protocol, host, pathname } = new URL(context.req.url);
    const origin = `${context.req.header('x-forwarded-proto') === 'https' ? 'https:' : protocol}//${host}`;
    // The link is relative, so that it also works below a proxy's path prefix.
    const documentLink = pathname.endsWith('/') ? '../openapi.json' : 'openapi.json';
    const page = referencePage(document(), documentLink, (family) => shellSetup(origin, family, options));
    return respond(context, 200, page, PAGE_HEADERS);
  });
}

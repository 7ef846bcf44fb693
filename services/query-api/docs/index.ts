import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Family } from '../../../shared/contract/constants.js';
import { about } from '../../../shared/contract/http-fields.js';
import { VERSION } from '../../../shared/runtime/package.js';
import type { Env } from '../http/env.js';
import { respond } from '../http/envelope.js';
import type { OpenApiDocument } from './document.js';
import { referencePage } from './page.js';

const FAMILIES: Record<Family, { name: { description: string }; tokenOption: string }> = {
  admin: { name: about('后台账号', 'Back-office accounts'), tokenOption: '--account' },
  customer: { name: about('个人客户', 'Personal customers'), tokenOption: '--customer' },
};

/** The page loads nothing and runs nothing. */
const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
};

function describeApi(app: OpenAPIHono<Env>): OpenApiDocument {
  for (const [family, { tokenOption }] of Object.entries(FAMILIES)) {
    const command = `npx belfry token ${tokenOption} 7`;
    app.openAPIRegistry.registerComponent('securitySchemes', family, {
      type: 'http',
      scheme: 'bearer',
      ...about(
        `使用你的应用在登录时签发的令牌。若配置了共享密钥，也可用 \`${command}\` 生成`,
        `Use the token that your application issues at sign-in. With a shared secret, \`${command}\` also prints one`,
      ),
    });
  }
  const info = {
    title: 'Belfry',
    version: VERSION,
    ...about('站内通知。接收人只由令牌决定。', 'In-app notifications. The token alone decides whose inbox it is.'),
  };
  const tags = Object.entries(FAMILIES).map(([family, { name }]) => ({ name: family, description: name.description }));
  return app.getOpenAPI31Document({ openapi: '3.1.0', info, tags }) as unknown as OpenApiDocument;
}

/** Adds `/openapi.json` and `/docs`, which describe the routes that the app has so far. */
export function addDocs(app: OpenAPIHono<Env>): void {
  let described: OpenApiDocument | undefined;
  const document = (): OpenApiDocument => (described ??= describeApi(app));
  app.get('/openapi.json', (context) => respond(context, 200, JSON.stringify(document())));
  app.get('/docs', (context) => {
    const { pathname } = new URL(context.req.url);
    // The link is relative, so that it also works below a proxy's path prefix.
    const documentLink = pathname.endsWith('/') ? '../openapi.json' : 'openapi.json';
    return respond(context, 200, referencePage(document(), documentLink), PAGE_HEADERS);
  });
}

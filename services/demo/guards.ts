import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

// The demo gives a token to whoever asks. Listening on loopback is not enough to keep that local, since the
// developer's browser also runs other sites' scripts.

/** Refuses a site that has pointed its own name at this machine, and would so count as the demo's origin. */
export const loopbackOnly: MiddlewareHandler = async (c, next) =>
  /^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(c.req.header('host') ?? '')
    ? next()
    : c.text('The demo answers only at 127.0.0.1 and localhost.', 403);

/** Refuses what a page of any other origin sends, another port of this machine included. */
export const sameOriginOnly: MiddlewareHandler = async (c, next) => {
  const own = `http://${c.req.header('host')}`;
  const sameOrigin = (c.req.header('origin') ?? own) === own;
  const sameSite = (c.req.header('sec-fetch-site') ?? 'same-origin') === 'same-origin';
  return sameOrigin && sameSite ? next() : c.text('The demo takes requests only from its own page.', 403);
};

/** A policy with no inline script or style, which is all that the components need. */
export function strictHeaders(apiUrl: string): MiddlewareHandler {
  const none = ["'none'"];
  const self = ["'self'"];
  return secureHeaders({
    strictTransportSecurity: false,
    contentSecurityPolicy: {
      defaultSrc: none,
      scriptSrc: self,
      styleSrc: self,
      imgSrc: self,
      connectSrc: [...self, new URL(apiUrl).origin],
      baseUri: none,
      formAction: none,
      frameAncestors: none,
      requireTrustedTypesFor: ["'script'"],
      trustedTypes: ['lit-html'],
    },
  });
}

import type { Context, MiddlewareHandler, Next } from 'hono';
import { Counter, type Registry } from 'prom-client';
import type { Family } from '../../../shared/contract/constants.js';
import { ApiError } from '../api-error.js';
import { createAuthenticator } from '../auth/authenticator.js';
import { type Holder, recipientOf } from '../auth/claims.js';
import type { AuthRules } from '../auth/rules.js';
import { REFUSAL_REASONS, TokenRefusedError } from '../auth/verifier.js';
import { KIND_OF_FAMILY } from '../inbox/family-scope.js';
import type { Env } from './env.js';
import { RateLimit } from './rate-limit.js';

/** Makes each family's middleware that finds the token's recipient, and holds that recipient to the rate limit. */
export function createTokenGuards(
  rules: Record<Family, AuthRules | undefined>,
  metrics: Registry,
): Record<Family, MiddlewareHandler<Env>> {
  const refusals = new Counter({
    name: 'belfry_auth_refusals_total',
    help: 'Requests that were answered with a 401, by family and reason.',
    labelNames: ['family', 'reason'],
    registers: [metrics],
  });

  function guard(family: Family): MiddlewareHandler<Env> {
    const authenticate = createAuthenticator(rules[family]);
    const rateLimit = new RateLimit();
    for (const reason of REFUSAL_REASONS) refusals.inc({ family, reason }, 0);

    function admit(context: Context<Env>, next: Next, holder: Holder): Promise<void> {
      const recipient = recipientOf(KIND_OF_FAMILY[family], holder);
      context.set('recipient', recipient);
      if (!rateLimit.admits(recipient.id, performance.now())) throw new ApiError('rate_limited');
      return next();
    }

    function countRefusal(error: unknown): never {
      if (error instanceof TokenRefusedError) refusals.inc({ family, reason: error.reason });
      throw error;
    }

    return (context, next) => {
      const found = authenticate(context.env.incoming.headers.authorization);
      if (typeof found === 'string') return admit(context, next, found);
      return found.then((holder) => admit(context, next, holder), countRefusal);
    };
  }

  return { admin: guard('admin'), customer: guard('customer') };
}

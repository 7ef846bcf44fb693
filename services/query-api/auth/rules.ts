import type { Family } from '../../../shared/contract/constants.js';
import { UsageError } from '../../../shared/contract/errors.js';
import type { Settings } from '../../../shared/runtime/settings.js';
import { SETTING_PREFIXES } from '../../../shared/runtime/token.js';

const METHODS = ['JWT_SECRET', 'JWKS_URL', 'AUTH_URL'] as const;

/** How the tokens of one family are checked. */
export interface AuthRules {
  method: (typeof METHODS)[number];
  /** The secret or the URL. */
  source: string;
  /** A secret that is also accepted, while it is being replaced. */
  previousSecret: string | undefined;
  issuer: string | undefined;
  audience: string | undefined;
  audienceClaim: string;
  idClaim: string;
  /** With this, each token is held to the tenant that it names there. */
  tenantClaim: string | undefined;
  /** The other family's rules, if its source may accept the same tokens. A token that fits both opens neither. */
  otherFamily?: AuthRules;
}

function readFamily(settings: Settings, family: Family): AuthRules | undefined {
  const prefix = SETTING_PREFIXES[family];
  const [method, second] = METHODS.filter((name) => settings.optional(`${prefix}_${name}`));
  const previousSecret = settings.optional(`${prefix}_JWT_PREVIOUS_SECRET`);
  if (previousSecret && method !== 'JWT_SECRET') {
    throw new UsageError(`${prefix}_JWT_PREVIOUS_SECRET is set without ${prefix}_JWT_SECRET.`);
  }
  if (!method) return undefined;
  if (second) throw new UsageError(`${prefix}_${method} and ${prefix}_${second} are both set: keep one.`);
  const source = settings.get(`${prefix}_${method}`);
  if (method !== 'JWT_SECRET' && (new URL(source).username || new URL(source).password)) {
    throw new UsageError(`${prefix}_${method} must not hold a user or a password.`);
  }
  const [issuer, audience] = ([`${prefix}_JWT_ISSUER`, `${prefix}_JWT_AUDIENCE`] as const).map((name) => {
    const value = settings.optional(name);
    if (method === 'JWKS_URL' && !value) throw new UsageError(`${name} is not set; ${prefix}_JWKS_URL requires it.`);
    if (method === 'AUTH_URL' && value) throw new UsageError(`${name} cannot be checked with ${prefix}_AUTH_URL.`);
    return value;
  });
  const audienceClaim = settings.get(`${prefix}_JWT_AUDIENCE_CLAIM`);
  if (audienceClaim !== 'aud' && !audience) {
    throw new UsageError(`${prefix}_JWT_AUDIENCE_CLAIM is set without ${prefix}_JWT_AUDIENCE.`);
  }
  const idClaim = settings.get(`${prefix}_ID_CLAIM`);
  const tenantClaim = settings.optional(`${prefix}_TENANT_CLAIM`);
  return { method, source, previousSecret, issuer, audience, audienceClaim, idClaim, tenantClaim };
}

/** The secrets that a family with the method `JWT_SECRET` accepts, the current one first. */
export function secretsOf({ source, previousSecret }: AuthRules): string[] {
  return previousSecret ? [source, previousSecret] : [source];
}

function mayShareTokens(admin: AuthRules, customer: AuthRules): boolean {
  if (admin.method !== customer.method) return false;
  if (admin.method === 'JWT_SECRET') return secretsOf(admin).some((secret) => secretsOf(customer).includes(secret));
  // Two addresses can serve the same keys.
  return admin.method === 'JWKS_URL' || new URL(admin.source).href === new URL(customer.source).href;
}

/** Reads both families' rules. It throws a `UsageError` if there are none, or if one's token could open the other. */
export function readAuthRules(settings: Settings): Record<Family, AuthRules | undefined> {
  const admin = readFamily(settings, 'admin');
  const customer = readFamily(settings, 'customer');
  if (!admin && !customer) {
    throw new UsageError(
      'No token can be checked: set ADMIN_JWT_SECRET, ADMIN_JWKS_URL or ADMIN_AUTH_URL, or the same under CUSTOMER_.',
    );
  }
  if (!admin || !customer || !mayShareTokens(admin, customer)) return { admin, customer };
  const differ = (rule: 'issuer' | 'audience' | 'idClaim'): boolean =>
    admin[rule] !== undefined && customer[rule] !== undefined && admin[rule] !== customer[rule];
  const [distinct, remedy] =
    admin.method === 'AUTH_URL'
      ? [differ('idClaim'), 'URL or _ID_CLAIM']
      : [differ('issuer') || differ('audience'), '_JWT_AUDIENCE or _JWT_ISSUER'];
  if (!distinct) {
    const orPrevious = admin.previousSecret || customer.previousSecret ? ', with their previous secrets,' : '';
    const names = `ADMIN_${admin.method} and CUSTOMER_${admin.method}${orPrevious}`;
    throw new UsageError(`${names} could accept the same token: give each family its own ${remedy}.`);
  }
  return { admin: { ...admin, otherFamily: customer }, customer: { ...customer, otherFamily: admin } };
}

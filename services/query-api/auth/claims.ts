import type { RecipientKind } from '../../../shared/contract/constants.js';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { toRecipientId } from '../../../shared/contract/ids.js';
import { NO_TENANT, type Recipient } from '../inbox/family-scope.js';
import type { AuthRules } from './rules.js';
import { type Claims, TokenRefusedError } from './verifier.js';

/** The value at a dotted path. A dot may also be part of a name, as in `https://example.com/claims.user_id`. */
function claimAt(claims: unknown, path: string): unknown {
  if (!isJsonObject(claims)) return undefined;
  if (Object.hasOwn(claims, path)) return claims[path];
  for (const name of Object.keys(claims)) {
    const value = path.startsWith(`${name}.`) ? claimAt(claims[name], path.slice(name.length + 1)) : undefined;
    if (value !== undefined) return value;
  }
  return undefined;
}

function hasIssuer(claims: Claims, { issuer }: AuthRules): boolean {
  return !issuer || claims.iss === issuer;
}

function hasAudience(claims: Claims, { audience, audienceClaim }: AuthRules): boolean {
  if (!audience) return true;
  const value = claimAt(claims, audienceClaim);
  return Array.isArray(value) ? value.includes(audience) : value === audience;
}

function idIn(claims: Claims, { idClaim }: AuthRules): string | undefined {
  return toRecipientId(claimAt(claims, idClaim));
}

/** Whether the claims have what tells this family from the other, when both use one source. */
function belongsTo(claims: Claims, rules: AuthRules): boolean {
  if (rules.method === 'AUTH_URL') return idIn(claims, rules) !== undefined;
  return hasIssuer(claims, rules) && hasAudience(claims, rules);
}

/**
 * Who holds a token: a recipient's id and, if the family has a tenant claim, a line break and the tenant. No id has a
 * line break. It is one string because half a million of them are kept.
 */
export type Holder = string;

/** Who verified claims name. It throws a `TokenRefusedError` unless they are for this family alone. */
export function holderOf(claims: Claims, rules: AuthRules): Holder {
  if (!hasIssuer(claims, rules)) throw new TokenRefusedError('issuer');
  if (!hasAudience(claims, rules)) throw new TokenRefusedError('audience', rules.audienceClaim);
  const id = idIn(claims, rules);
  if (id === undefined) throw new TokenRefusedError('no_id', rules.idClaim);
  if (rules.otherFamily && belongsTo(claims, rules.otherFamily)) throw new TokenRefusedError('both_families');
  if (!rules.tenantClaim) return id;
  return `${id}\n${toRecipientId(claimAt(claims, rules.tenantClaim)) ?? NO_TENANT}`;
}

/** The inbox that a holder reaches. */
export function recipientOf(kind: RecipientKind, holder: Holder): Recipient {
  const lineBreak = holder.indexOf('\n');
  if (lineBreak < 0) return { kind, id: holder, heldTo: undefined };
  return { kind, id: holder.slice(0, lineBreak), heldTo: holder.slice(lineBreak + 1) };
}

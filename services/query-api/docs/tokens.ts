// What a family's token must be, under this server's settings. The page is public, so it names settings, not their values.
import type { Family } from '../../../shared/contract/constants.js';
import { about } from '../../../shared/contract/http-fields.js';
import { SETTING_PREFIXES } from '../../../shared/runtime/token.js';
import type { AuthRules } from '../auth/rules.js';

/** In these sentences, `%` stands for the name of a claim or a setting, and `*` for the family's prefix. */
const SENTENCES = {
  unset: about('所有请求都会被拒绝，除非配置其一：%', 'Every request is refused until one of these is set: %'),
  JWT_SECRET: about(
    '令牌是用 % 签名的 JWT（HS256、HS384 或 HS512），须带 `exp`',
    'The token is a JWT with an `exp`, signed with % by HS256, HS384 or HS512',
  ),
  JWKS_URL: about(
    '令牌是用 % 中的密钥签名的 JWT，须带 `exp`',
    'The token is a JWT with an `exp`, signed with a key of %',
  ),
  AUTH_URL: about(
    'Belfry 带着令牌向 % 发送 GET，并读取其 JSON 应答',
    'Belfry sends the token to % with a GET, and reads the JSON reply',
  ),
  id: about('% 须是事件中所用的接收人 ID', "% must be the person's id, as events give it"),
  issuer: about('% 须与 `*_JWT_ISSUER` 一致', '% must match `*_JWT_ISSUER`'),
  audience: about('% 须与 `*_JWT_AUDIENCE` 一致', '% must match `*_JWT_AUDIENCE`'),
  tenant: about(
    '% 是租户 ID；缺少时只能看到不属于任何租户的通知',
    "% is the tenant's id. Without it, only notifications of no tenant are reached",
  ),
};

/** The rules for a family's token, as a Markdown list. */
export function describeToken(family: Family, rules: AuthRules | undefined): string {
  const prefix = SETTING_PREFIXES[family];
  const say = (sentence: keyof typeof SENTENCES, name: string): string =>
    `- ${SENTENCES[sentence].description.replaceAll('*', prefix).split('%').join(`\`${name}\``)}`;
  if (!rules) return say('unset', `${prefix}_JWT_SECRET, ${prefix}_JWKS_URL, ${prefix}_AUTH_URL`);
  const lines = [say(rules.method, `${prefix}_${rules.method}`), say('id', rules.idClaim)];
  if (rules.issuer) lines.push(say('issuer', 'iss'));
  if (rules.audience) lines.push(say('audience', rules.audienceClaim));
  if (rules.tenantClaim) lines.push(say('tenant', rules.tenantClaim));
  return lines.join('\n');
}

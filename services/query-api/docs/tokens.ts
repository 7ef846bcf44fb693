// What a family's token must be, under this server's settings. The page is public, so it names settings, not their values.
import type { Family } from '../../../shared/contract/constants.js';
import { about } from '../../../shared/contract/http-fields.js';
import { SETTING_PREFIXES } from '../../../shared/runtime/token.js';
import type { AuthRules } from '../auth/rules.js';

type Sentence = [chinese: string, english: string];

function sentencesOf(prefix: string, rules: AuthRules | undefined): Sentence[] {
  if (!rules) {
    const settings = `\`${prefix}_JWT_SECRET\`, \`${prefix}_JWKS_URL\`, \`${prefix}_AUTH_URL\``;
    return [
      [
        `所有请求都会被拒绝，除非配置其一：${settings}`,
        `Every request is refused until one of these is set: ${settings}`,
      ],
    ];
  }
  const source = `\`${prefix}_${rules.method}\``;
  const kinds: Record<AuthRules['method'], Sentence> = {
    JWT_SECRET: [
      `令牌是用 ${source} 签名的 JWT（HS256、HS384 或 HS512），须带 \`exp\``,
      `The token is a JWT with an \`exp\`, signed with ${source} by HS256, HS384 or HS512`,
    ],
    JWKS_URL: [
      `令牌是用 ${source} 中的密钥签名的 JWT，须带 \`exp\``,
      `The token is a JWT with an \`exp\`, signed with a key of ${source}`,
    ],
    AUTH_URL: [
      `Belfry 带着令牌向 ${source} 发送 GET，并读取其 JSON 应答`,
      `Belfry sends the token to ${source} with a GET, and reads the JSON reply`,
    ],
  };
  const mustMatch = (claim: string, setting: string): Sentence => [
    `\`${claim}\` 须与 \`${prefix}_${setting}\` 一致`,
    `\`${claim}\` must match \`${prefix}_${setting}\``,
  ];
  const { idClaim, tenantClaim } = rules;
  const sentences = [kinds[rules.method]];
  sentences.push([
    `\`${idClaim}\` 须是事件中所用的接收人 ID`,
    `\`${idClaim}\` must be the person's id, as events give it`,
  ]);
  if (rules.issuer) sentences.push(mustMatch('iss', 'JWT_ISSUER'));
  if (rules.audience) sentences.push(mustMatch(rules.audienceClaim, 'JWT_AUDIENCE'));
  if (tenantClaim) {
    sentences.push([
      `\`${tenantClaim}\` 是租户 ID；缺少时只能看到不属于任何租户的通知`,
      `\`${tenantClaim}\` is the tenant's id. Without it, only notifications of no tenant are reached`,
    ]);
  }
  return sentences;
}

/** The rules for a family's token, as a Markdown list. */
export function describeToken(family: Family, rules: AuthRules | undefined): string {
  return sentencesOf(SETTING_PREFIXES[family], rules)
    .map((sentence) => `- ${about(...sentence).description}`)
    .join('\n');
}

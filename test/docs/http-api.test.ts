import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { REFUSAL_REASONS } from '../../services/query-api/auth/verifier.js';
import { API_ERRORS } from '../../shared/contract/http-codes.js';
import { expectGenerated, table } from './generated.js';

it('lists every error code', async () => {
  const rows = Object.values(API_ERRORS).map(({ code, status, msg }) => [String(code), String(status), msg]);
  await expectGenerated('http-api.md', 'errors', table([['`code`', 'HTTP status', 'Meaning'], ...rows]));
});

it('explains every reason for which a token is refused', () => {
  const [, section] = readFileSync('docs/http-api.md', 'utf8').split('### Why a token was refused');
  for (const reason of REFUSAL_REASONS) expect(section).toContain(`\`${reason}\``);
});

import { it } from 'vitest';
import { API_ERRORS } from '../../shared/contract/http-codes.js';
import { expectGenerated, table } from './generated.js';

it('lists every error code', async () => {
  const rows = Object.values(API_ERRORS).map(({ code, status, msg }) => [String(code), String(status), msg]);
  await expectGenerated('http-api.md', 'errors', table([['`code`', 'HTTP status', 'Meaning'], ...rows]));
});

// Every token here is made up: a prefix, and characters from a seeded generator or a repeated piece.
import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { mask } from './mask.js';

const digest = (seed, encoding) => createHash('sha512').update(String(seed)).digest(encoding);
const hex = (length, seed = 0) => digest(seed, 'hex').slice(0, length);
const base64 = (length, seed = 0) => digest(seed, 'base64').slice(0, length);
const base64url = (length, seed = 0) => digest(seed, 'base64url').slice(0, length);
const base62 = (length, seed = 0) => digest(seed, 'base64').replace(/\W/g, '').slice(0, length);

it('masks a key whose prefix has no separator', () => {
  expect(mask(`maps refused ${'AIza'}Sy${'Kp4vXw82q'.repeat(4).slice(0, 33)}`)).toBe('maps refused ***');
});

it.each([
  ['acme_', base62, 30],
  ['acme-', base64url, 24],
  ['acme_', base64, 60],
  ['acme_', hex, 32],
  ['acme_v1_', hex, 64],
  ['ac.me.', base62, 40],
  ['ACME', base64url, 35],
  ['acme_live_', base62, 20],
  ['acmepat-', base64url, 20],
  ['acapi', hex, 32],
  ['acme-1234567890123-1234567890123-', base62, 24],
])('masks all of a token of an unknown issuer: %s (%#)', (prefix, body, length) => {
  for (let seed = 0; seed < 20; seed++) {
    expect(mask(`the server refused ${prefix}${body(length, seed)}.`)).toBe('the server refused ***.');
  }
});

it.each(['"%"', '/srv/data/uploads/incoming/%/log', 'line\\n%', '%22%%22', '凭据%无效', 'k=%&n=1'])(
  'finds a token in %s',
  (form) => {
    const around = (token) => form.replace(/%(?!22)/, token);
    expect(mask(around(`acme_${base62(30)}`))).toBe(around('***'));
  },
);

it.each([
  hex(40),
  `req_${hex(32)}`,
  `sha256-${hex(64)}`,
  `user_${base62(27)}`,
  `ch_${base62(24)}`,
  `bundle-${hex(32)}.js`,
  `/var/lib/app/cache/${hex(64)}`,
  'api-gateway-7d9f8b6c5d-x2k4q',
  'prod-550e8400-e29b-41d4-a716-446655440000',
  'attempt_1445144423722_0020_m_000000_0',
  'Package_for_KB1234567~31bf3856ad364e35~amd64~~6.1.1.0',
  'com.example.billing.XmlHttpRequestV2Factory.getOrCreateById',
  '0001-Add-PPC64-support-for-libfoo.patch',
  'tools/xmlscrpt/xmlscrptchk-cpTest.sh',
  'runtime/cfg/appcfg/OldInfExtendsInfDefMeth.java',
  'test_refundIsPaidOnceForEachOrder',
])('keeps the id or name %s', (word) => {
  expect(mask(`could not find ${word} today`)).toBe(`could not find ${word} today`);
});

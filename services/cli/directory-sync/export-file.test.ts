import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { ExportFile } from './export-file.js';
import { TABLES } from './tables.js';

function open(content: string | Buffer, table = TABLES.accounts, chunkBytes = 7) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let start = 0; start < bytes.length; start += chunkBytes) chunks.push(bytes.subarray(start, start + chunkBytes));
  return ExportFile.read(table, '-', Readable.from(chunks), () => undefined);
}

async function read(content: string | Buffer, table = TABLES.accounts) {
  return [...(await open(content, table)).batches()].flat().map(([, key, values]) => [...key, ...values]);
}

const HEADER = 'account_id,enabled,roles,locale\n';
const CLEAN = `${HEADER}9007199254740993,true,"ops,财务",de\n007,false,,\n`;

test.each([
  ['clean CSV', CLEAN],
  ['a byte order mark, CRLF and no last line end', `\ufeff${CLEAN.trim().replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['UTF-16LE', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
  ['psql --csv', `${HEADER}9007199254740993,t,"{ops,财务}",de\n007,f,{NULL},\n`],
  ['psql -A', 'account_id|enabled|roles|locale\n9007199254740993|t|{ops,"财务"}|de\n007|f|{}|\n(2 rows)\n'],
  [
    "psql's table",
    ' account_id | enabled | roles | locale\n-----+---+---+---\n 9007199254740993 | t | {ops,财务} | de\n 007 | f | {} | \n(2 rows)\n\n',
  ],
  [
    'mysql --batch',
    'account_id\tenabled\troles\tlocale\n9007199254740993\t1\t["ops", "财务"]\tde\n007\t0\tNULL\t\\N\n',
  ],
  [
    'a spreadsheet',
    'sep=;\n;;;;\nAccount ID; ENABLED ;Roles;Locale;\n\n 9007199254740993 ;TRUE;财务, ops;" de ";\n;;;;\n007;False;;;\n',
  ],
  ['a space after each comma', `${HEADER}9007199254740993, true, "ops, 财务", de\n007, false, , \n`],
  ['two exports joined, with the same rows', CLEAN + CLEAN],
  [
    'JSON lines',
    '\ufeff{"account_id": 9007199254740993, "enabled": true, "roles": ["ops", "财务"], "locale": "de"}\r\n\r\n{"accountId": "007", "enabled": 0}',
  ],
])('%s gives the same records', async (_, content) => {
  expect(await read(content)).toEqual([
    ['9007199254740993', true, false, ['ops', '财务'], 'de', null],
    ['007', false, false, [], null, null],
  ]);
});

test.each([
  [`${HEADER}1,t,,\n1.23457E+17,t,,`, 'line 3: account_id is "1.23457E+17", which looks like'],
  ['account_id;enabled\n1,23457E+17;t', 'line 2: account_id is "1,23457E+17"'],
  [`${HEADER}42.0,t,,`, 'line 2: account_id is "42.0"'],
  [`${HEADER}"12,345",t,,`, 'line 2: account_id is "12,345"'],
  ['account_id\tenabled\nCORP\\\\bob\t0\n', 'line 2: account_id has two backslashes'],
  [`${HEADER}"12,34,567",t,,`, 'line 2: account_id is "12,34,567"'],
  [`${HEADER}"=""00123""",t,,`, 'line 2: account_id is "="00123""'],
  [`${HEADER}'007,t,,`, `line 2: account_id is "'007"`],
  [`${HEADER}NaN,t,,`, 'line 2: account_id is "NaN"'],
  [`${HEADER}32\u200b,t,,`, 'line 2: account_id begins or ends with an invisible character'],
  [`${HEADER}#N/A,t,,`, 'line 2: account_id is "#N/A"'],
  [`${HEADER}#n/a,t,,`, 'line 2: account_id is "#n/a"'],
  [`${HEADER}#Ref!,t,,`, 'line 2: account_id is "#Ref!"'],
  [`${HEADER}NULL,t,,`, 'line 2: account_id is missing.'],
  [`${HEADER}1,t,,\n\n1,f,,`, 'line 4: Line 2 has account 1 too, with other values.'],
  [`${HEADER}1,t,,"de\r\n"\n2,maybe,,`, /line 4: enabled must be .* It is "maybe"\./],
  [`${HEADER}1,,,`, 'line 2: enabled is missing.'],
  [`${HEADER}1,t,ops;finance,`, 'line 2: roles is "ops;finance"'],
  [`${HEADER}1,t,{ops,`, 'line 2: roles is "{ops", which is not a whole list'],
  [`${HEADER}1,t,ops,finance,de`, 'line 2: Cell 5, "de", is in a column without a name'],
  [`${HEADER}1,t,,\n2,t`, 'line 3: The row has 2 cells, but the header has 4. The file may be cut off.'],
  [`${HEADER}1,t,,\n2,t,"ops`, 'line 3: A quote is never closed.'],
  [`${HEADER}1,t,,\n2,t,o"ps,\n3,t,,`, 'line 3: A quote is in the middle of a cell.'],
  [`${HEADER}1,t,,\n(3 rows)`, 'line 3: The footer says (3 rows), but it follows 1 row.'],
  [Buffer.from(`${HEADER}1,t,,\n2,t,comptabilité,`, 'latin1'), 'line 3: This is not UTF-8 text.'],
  ['account_id,is_enabled\n', 'line 1: "is_enabled" is not a column of accounts. Spell it enabled.'],
  ['account_id,active\n', 'line 1: "active" is not a column of accounts. Rename it or leave it out.'],
  ['account_id,version\n', 'line 1: Leave the column "version" out'],
  ['account_id,enabled,Enabled\n', 'line 1: There are two columns for enabled.'],
  ['1,t,ops\n', 'The file must begin with the names of its columns'],
  ['{"account_id": 1, "deleted_at": "2027-01-01"}', 'line 1: "deleted_at" is not a column'],
  ['{"account_id": 1}\n{"account_id": 2, "enabled": true}', 'line 1: enabled is missing.'],
  ['{"account_id": 1, "enabled": true}\n{"account_id": 2, "ena', 'line 2: This is not a whole JSON object.'],
  ['[\n{"account_id": 1, "enabled": true}\n]', 'line 1: This is a JSON array.'],
  ['{"account_id": 1.5e300, "enabled": true}', 'line 1: account_id is an integer too large'],
])('a fault is refused with its line and cause: %s', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('an unusable locale counts as absent and is reported, but no other fault passes on a disabled person', async () => {
  const file = await open(`${HEADER}1,t,,de\n2,f,,not a tag\n3,t,,?`);
  expect(file.unusable).toEqual({ count: 2, first: expect.stringMatching(/^line 3: locale .* It is "not a tag"\.$/) });
  await expect(read('account_id,enabled,deleted\n1,f,2027-01-01')).rejects.toThrow('line 2: deleted must be');
});

test("a group's name that a spreadsheet has changed is refused too", async () => {
  await expect(read('group,account_id\n1.23457E+17,7', TABLES.members)).rejects.toThrow(
    'line 2: group is "1.23457E+17"',
  );
});

test('ids that only resemble numbers are kept', async () => {
  const ids = ['12e45', '1.2', '-7', '#12', 'nan', "'t-hooft", '550e8400-e29b-41d4-a716-446655440000'];
  expect((await read(`shop_id\n${ids.join('\n')}`, TABLES.shops)).map(([id]) => id)).toEqual(ids);
});

test('a member is an account or a customer, and digits in a JSON string stay as they are', async () => {
  expect(await read('group,account_id,customer_id\np:1,7,\np:1,,7', TABLES.members)).toEqual([
    ['group:p:1', 'account', '7', true],
    ['group:p:1', 'personal_customer', '7', true],
  ]);
  await expect(read('group,account_id,customer_id\np:1,7,7', TABLES.members)).rejects.toThrow(/line 2: .*not both/);
  const group = '{"n":12345678901234567890}';
  expect((await read(JSON.stringify({ group, account_id: 1 }), TABLES.members))[0][0]).toBe(`group:${group}`);
});

test('a long file keeps every record and key, and a late fault has the right line', async () => {
  const ids = Array.from({ length: 5000 }, (_, n) => `s${n}`);
  const content = `shop_id,deleted\n${ids.map((id) => `${id},f\n`).join('')}`;
  const file = await open(content, TABLES.shops, 4096);
  expect([...file.batches()].flat().map(([, [id]]) => id)).toEqual(ids);
  expect(ids.filter((id) => !file.lists([id]) || file.lists([`other ${id}`]))).toEqual([]);
  await expect(open(`${content}s3,t`, TABLES.shops, 4096)).rejects.toThrow('line 5002: Line 5 has shop s3 too');
  await expect(open(`${content}x"y,t\n${content}`, TABLES.shops, 65_536)).rejects.toThrow('line 5002: A quote');
});

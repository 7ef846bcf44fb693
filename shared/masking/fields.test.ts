import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildCatalog } from '../catalog/catalog.js';
import { createDrafter } from '../catalog/draft.js';
import { field, z } from '../catalog/index.js';

const data = {
  who: field.verbatim().optional(),
  typed: field.verbatim().optional(),
  code: field.text().optional(),
  note: field.text().optional(),
  id: field.id().optional(),
  ref: field.reference().optional(),
  steps: z.array(z.object({ name: field.verbatim(), log: field.text() })).optional(),
};

const catalog = buildCatalog();

/** Makes the function that gives the stored body of an event whose template is `write`. */
function rendererOf(write) {
  const text = { en: (values) => ({ title: 'T', body: write(values) }) };
  const entry = { category: 'system', severity: 'info', data, recipients: () => ({}), text };
  const draft = createDrafter(entry, catalog, catalog.defaults);
  return (sent) => draft(sent).text().body;
}
const bodyOf = (write, sent) => rendererOf(write)(sent);

const code = 'Kp4vXw82q';
const LINK = 'https://example.com/a';

it.each(['admin', 'a', 'word', ':', 'Kp4', code, 'password', '\ufffc', 'x', LINK])(
  "masks a field after the template's label when a verbatim field is %j",
  (who) => {
    expect(bodyOf(({ who, code }) => `${who} set password: ${code}`, { who, code })).toBe(`${who} set password: ***`);
  },
);

it('keeps any verbatim text and masks the labelled field beside it, whatever that text is', () => {
  const piece = fc.constantFrom(...`a s : = " x 1 \ufffc 😀 ß 密码 pass word token ${LINK} ${code}`.split(' '), ' ');
  const typed = fc
    .array(piece, { minLength: 1, maxLength: 6 })
    .map((pieces) => pieces.join(''))
    .filter((text) => text.trim() !== '');
  const write = ({ who, typed, code }) => `${who} set password: ${code} for “${typed}” (${who})`;
  const render = rendererOf(write);
  fc.assert(
    fc.property(typed, typed, (who, typed) => {
      expect(render({ who, typed, code })).toBe(write({ who, typed, code: '***' }));
    }),
    { seed: 4, numRuns: 300 },
  );
});

it.each([
  ['cuts', (typed) => typed.slice(0, 26)],
  ['cuts by code points', (typed) => [...typed].slice(0, 26).join('')],
  ['upper-cases', (typed) => typed.toUpperCase()],
  ['trims', (typed) => typed.trim()],
  ['splits', (typed) => typed.split(' ')[2]],
  ['parses', (typed) => new URL(typed.split(' ')[2]).href],
  ['measures', (typed) => `${typed} (${typed.length})`],
  ['rewrites', (typed) => typed.replace('https', 'ftp')],
])('keeps a link in verbatim text that the template %s, and still masks after its label', (_, rework) => {
  const typed = ` 😀 ${LINK} is the page `;
  const write = ({ typed, code }) => `${rework(typed)} has the password: ${code}`;
  expect(bodyOf(write, { typed, code })).toBe(write({ typed, code: '***' }));
});

it.each([
  ['splits', (typed) => typed.split('#')[0]],
  ['upper-cases', (typed) => typed.toUpperCase()],
  ['shortens', (typed) => typed.replace('https://', '')],
  ['parses', (typed) => new URL(typed.split(' ')[1]).href],
  ['branches on', (typed) => (typed.includes('https') ? typed : '')],
])('masks a field between two links from verbatim text that the template %s', (_, rework) => {
  const typed = `Strauß ${LINK}#password`;
  const inEnglish = ({ typed, code }) => `${rework(typed)} set token: ${code} (${rework(typed)})`;
  const inChinese = ({ typed, code }) => `${rework(typed)}的密码：${code}，见${rework(typed)}`;
  for (const write of [inEnglish, inChinese])
    expect(bodyOf(write, { typed, code })).toBe(write({ typed, code: '***' }));
});

it.each([
  [
    ({ typed, code }) => `Password: ${code} ${/https:\S+/.exec(typed)[0]}`,
    { typed: `${LINK}/password`, code },
    `Password: *** ${LINK}/password`,
  ],
  [
    ({ typed, who }) => `${typed.split('#')[0]} and ${who}`,
    { typed: `${LINK}/5#c3`, who: `${LINK}/docs` },
    `${LINK}/5 and ${LINK}/docs`,
  ],
  [({ typed, code }) => `${typed.split('#')[0]}?t=${code}`, { typed: `${LINK}#c3`, code }, '***'],
  [
    ({ typed, code }) => (typed.includes('https') ? `Password: ${code}` : 'None'),
    { typed: LINK, code },
    'Password: ***',
  ],
  [({ code }) => `Password: ${code}`, { typed: LINK, code }, 'Password: ***'],
  [({ who, code }) => (who === 'admin' ? `Password: ${code}` : 'None'), { who: 'admin', code }, 'Password: ***'],
  [({ who, typed }) => `${who === 'a' ? 'You' : who} saw ${typed}`, { who: 'a', typed: LINK }, `You saw ${LINK}`],
  [({ who, id }) => `${who} sent https://example.com/${id}`, { who: '/', id: 7 }, '/ sent ***'],
  [({ ref }) => `Order ${ref} is due`, { ref: 'A1 pwd="abc' }, 'Order A1 pwd="*** is due'],
  [({ code }) => `Sent Basic ${code}`, { code: btoa('ab:???') }, 'Sent Basic ***'],
  [({ typed }) => `Password: ${typed.slice(0, 5)}`, { typed: code }, 'Password: Kp4vX'],
  [({ note, code }) => `${note}. New password ${code}`, { note: 'password', code }, 'password. New password ***'],
  [
    ({ steps, code }) => `${steps.map(({ name, log }) => `${name} ${log}`).join(', ')}, token: ${code}`,
    {
      steps: [
        { name: 'o', log: 'pwd="abc' },
        { name: LINK, log: 'done' },
      ],
      code,
    },
    `o pwd="***, ${LINK} done, token: ***`,
  ],
  [
    ({ who, note }) => `${who} opened ${new URL(note).hostname} at ${note}`,
    { who: 't', note: `${LINK}?t=${code}` },
    't opened example.com at ***',
  ],
])("tells the template's words from the fields' (%#)", (write, sent, stored) => {
  expect(bodyOf(write, sent)).toBe(stored);
});

it('runs the template a few times for a field, however many strings it has', () => {
  let runs = 0;
  const write = ({ steps }) => {
    runs++;
    return `${steps.map(({ name, log }) => `${name} ${log}`).join(' ')}`;
  };
  const steps = Array.from({ length: 500 }, (_, index) => ({ name: `${LINK}/${index}`, log: `pwd=${index}` }));
  expect(bodyOf(write, { steps })).toContain(`${LINK}/0 pwd=*** ${LINK}/1 pwd=***`);
  expect(runs).toBe(3);
});

it.each([
  [({ id }) => `Invoice ${id} is due`, 'Invoice 110105200812250017 is due'],
  [({ id }) => `Token: ${id}`, 'Token: ***'],
  [({ id }) => `See https://example.com/${id}?sign=abc now`, 'See *** now'],
])('masks an id for where it stands, and not for its look (%#)', (write, stored) => {
  expect(bodyOf(write, { id: '110105200812250017' })).toBe(stored);
});

it.each([
  [({ note }) => `Due in ${note * 2} days`, { note: 'Nanshan' }],
  [({ code }) => `Sent by ${code}`, { note: 'undefined' }],
  [({ note, code }) => `${note}, sent by ${code}`, { note: 'undefined' }],
  [({ note, code }) => `${note.slice(0, 12)}, sent by ${code}`, { note: 'x is undefined in the cart' }],
  [({ typed }) => `Sent by ${JSON.parse(typed).name}`, { typed: '{"team": null}' }],
  [({ steps }) => `Ran ${steps}`, { steps: [{ name: '[object Object]', log: 'done' }] }],
])("finds the template's hole though a user typed the same word (%#)", (write, sent) => {
  expect(() => bodyOf(write, sent)).toThrow('left a hole in the body');
});

it.each([
  [({ note, who }) => `${who} says ${note}`, { who: 'null', note: 'NaN' }, 'null says NaN'],
  [({ note }) => note.slice(0, 4), { note: 'nullable' }, 'null'],
  [({ typed }) => `Team ${JSON.parse(typed).team}`, { typed: '{"team": null}' }, 'Team null'],
  [({ id }) => `${id}: ${{ undefined: 'Not set' }[id]}`, { id: 'undefined' }, 'undefined: Not set'],
  [({ steps }) => steps[0].log, { steps: [{ name: 'a', log: 'Invalid Date' }] }, 'Invalid Date'],
])('takes no word that a user typed for a hole (%#)', (write, sent, stored) => {
  expect(bodyOf(write, sent)).toBe(stored);
});

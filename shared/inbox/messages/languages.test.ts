import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtInMessages } from '../messages.js';

const TAGS = ['de', 'es', 'fr', 'ja', 'pt', 'zh-Hant'];
const english = builtInMessages('en');
const load = async (tag) => (await import(`../messages/${tag}.ts`)).default;
const shapeOf = (messages) =>
  Object.fromEntries(Object.entries(messages).map(([key, value]) => [key, [typeof value, value.call && value.length]]));

test('these are all the languages', () => {
  const files = readdirSync(new URL('.', import.meta.url)).filter((file) => !file.endsWith('.test.ts'));
  expect(files.sort()).toEqual(TAGS.map((tag) => `${tag}.ts`));
});

test.each(TAGS)('%s has every key, and shows every argument with its own separators', async (tag) => {
  const messages = await load(tag);
  expect(shapeOf(messages)).toEqual(shapeOf(english));
  for (const [key, message] of Object.entries(messages)) {
    const args = [71, 12_345].slice(2 - Math.min(message.length, 2));
    if (typeof message === 'string') expect(message.trim(), key).not.toBe('');
    else if (key === 'withUnread') expect(message('Post', '99+')).toMatch(/Post.*99\+/);
    else for (const value of args) expect(message(...args), key).toContain(value.toLocaleString(tag));
  }
});

test.each([
  ['de', '1 neue Mitteilung', '2 neue Mitteilungen', '0 als gelesen markiert.'],
  ['es', '1 notificación nueva', '2 notificaciones nuevas', '0 marcadas como leídas.'],
  ['fr', '1 nouvelle notification', '2 nouvelles notifications', '0 marquée comme lue.'],
  ['pt', '1 nova notificação', '2 novas notificações', '0 marcada como lida.'],
])('%s has its singular and its plural', async (tag, ...expected) => {
  const { arrived, readAllDone } = await load(tag);
  expect([arrived(1), arrived(2), readAllDone(0)]).toEqual(expected);
});

test('French has its form for a million, and for a count that is given as text', async () => {
  const { threadCount, withUnread } = await load('fr');
  expect(threadCount(1_000_000)).toMatch(/^1\s000\s000 de notifications$/);
  expect([withUnread('N', '1'), withUnread('N', '99+')]).toEqual(['N, 1 non lue', 'N, 99+ non lues']);
});

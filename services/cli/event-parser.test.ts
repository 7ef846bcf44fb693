import fc from 'fast-check';
import { expect, it } from 'vitest';
import { EventParser } from './event-parser.js';

function split(text, chunkLength = 1) {
  const parser = new EventParser();
  const events = [];
  for (let at = 0; at < text.length; at += chunkLength) events.push(...parser.parse(text.slice(at, at + chunkLength)));
  parser.end();
  return events;
}

it('reads the same events however the file is laid out and cut into chunks', () => {
  const json = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
  const events = fc.array(fc.record({ meta: json, data: json, type: fc.string() }), { minLength: 1, maxLength: 4 });
  const layout = fc.constantFrom(
    (list) => JSON.stringify(list),
    (list) => JSON.stringify(list, null, '\t').replaceAll('\n', '\r\n'),
    (list) => list.map((event) => `\n${JSON.stringify(event)} \r\n`).join(''),
    (list) => list.map((event) => JSON.stringify(event, null, 2)).join('\n'),
  );
  fc.assert(
    fc.property(events, layout, fc.integer({ min: 1, max: 200 }), (list, write, chunkLength) => {
      expect(split(write(list), chunkLength).map((event) => [JSON.stringify(event.value), event.data])).toEqual(
        list.map((event) => [JSON.stringify(event), JSON.stringify(event.data)]),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('keeps every digit, and knows each line', () => {
  expect(split('\r\n{"data": {"n": 9007199254740993}}\r\n\r\n{\n}\n{}')).toMatchObject([
    { line: 2, data: '{"n":9007199254740993}' },
    { line: 4 },
    { line: 6 },
  ]);
});

it.each([
  [' \n', 'The input is empty.'],
  ['{}\n{"a":1\n{}', 'Line 2: the event that starts here is not valid JSON.'],
  ['{}\n{"a":"1}\n{}', 'Line 2: the event that starts here is not valid JSON.'],
  ['{}\n42', 'Line 2: expected an event'],
  ['[{},\n]', 'Line 2: expected an event, which is a JSON object, but found "]" after a comma.'],
  ['// events\n{}', 'Line 1: expected an event, which is a JSON object, but found "/".'],
  ['{"a":1,}', 'Look for a missing or extra comma'],
  ['{"a":NaN}', 'or NaN.'],
  ['account_id,enabled\n1,true', 'use "belfry directory sync"'],
  ['"account_id";"enabled"\n1;true', 'use "belfry directory sync"'],
  ['[{},\n{}', 'Line 2: expected "," or "]"'],
])('refuses %j', (text, message) => {
  expect(() => split(text)).toThrow(message);
});

it.each([
  ['a missing brace', `{"a":1\n${'{"b":2}\n'.repeat(9)}`, 'Look for a missing'],
  ['an endless array', `{"a":[\n${`"${'b'.repeat(999)}",\n`.repeat(5000)}`, 'It is never closed, or'],
  ['an endless string', `{"a":"${'b'.repeat(5_000_000)}`, 'It is never closed, or'],
])('gives up on an event with %s, without waiting for the end of the file', (_, text, hint) => {
  expect(() => [...new EventParser().parse(`{}\n${text}`)]).toThrow(
    `Line 2: the event that starts here is not valid JSON. ${hint}`,
  );
});

it('reads what JSON.parse reads, and its data can be stored as text', () => {
  const text = String.raw`{"data":1,"data":{"__proto__":{"data":[]},"s":"\u0000\ud800\u5357}","n":-0.0e+1},"x":{"data":2}}`;
  const [{ value, data }] = split(text);
  expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(text)));
  expect(data).toBe(String.raw`{"__proto__":{"data":[]},"s":"\u0000\ud800南}","n":-0.0e+1}`);
});

it('reads files that were joined, each with a byte order mark and its own line ends', () => {
  const events = split('\ufeff{}\ufeff[{},\r{}]\r\n\ufeff{}');
  expect(events.map((event) => event.line)).toEqual([1, 1, 2, 3]);
});

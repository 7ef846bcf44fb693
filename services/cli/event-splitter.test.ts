import fc from 'fast-check';
import { expect, it } from 'vitest';
import { EventSplitter } from './event-splitter.js';

function split(text, chunkLength = 1) {
  const splitter = new EventSplitter();
  const events = [];
  for (let at = 0; at < text.length; at += chunkLength)
    events.push(...splitter.split(text.slice(at, at + chunkLength)));
  splitter.end();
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
  ['[{},\n{}', 'Line 2: expected "," or "]"'],
])('refuses %j', (text, message) => {
  expect(() => split(text)).toThrow(message);
});

it('gives up on an event that is never closed, without waiting for the end of the file', () => {
  const text = `{}\n{"a":1\n${'{"b":2}\n'.repeat(600_000)}`;
  expect(() => [...new EventSplitter().split(text)]).toThrow(
    'Line 2: the event that starts here is not valid JSON. It is never closed, or',
  );
});

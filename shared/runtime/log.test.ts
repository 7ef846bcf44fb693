import pg from 'pg';
import { expect, test } from 'vitest';
import { createLogger } from './log.js';
import { Settings } from './settings.js';

function logged(fields: object) {
  const lines = [];
  createLogger('test', new Settings({}), { write: (line) => lines.push(line) }).error(fields, 'failed');
  return lines.join('');
}

function caught(work: () => unknown) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test('an error is logged with its message, code and frames', () => {
  const { err } = JSON.parse(logged({ err: Object.assign(new Error('no route'), { code: 'EHOSTUNREACH' }) }));
  expect(err).toMatchObject({ type: 'Error', code: 'EHOSTUNREACH', message: 'no route' });
  expect(err.stack[0]).toMatch(/log\.test\.ts:\d+/);
});

test.each([
  { err: caught(() => JSON.parse('hunter2')) },
  { err: caught(() => new Intl.DateTimeFormat('en', { timeZone: 'hunter2' })) },
  { err: Object.assign(new pg.DatabaseError('invalid input: "hunter2"', 0, 'error'), { detail: 'hunter2' }) },
  { thrown: new Error('first line\n    at hunter2 (file.js:1:1)') },
])('an error that quotes a value is logged with frames and without the value: %#', (fields) => {
  expect(logged(fields)).toContain('log.test.ts');
  expect(logged(fields)).not.toContain('hunter2');
});

test('of a thrown value that is no error, only the type is logged', () => {
  expect(JSON.parse(logged({ thrown: 'hunter2' })).thrown).toEqual({ type: 'string' });
});

import { expect, test } from 'vitest';
import { belfryMigrations, runsOutsideTransaction, splitStatements } from './files.js';

test.each(['\n', '\r\n'])('splits statements at the ends of lines, outside $$ quotes: %j', (newline) => {
  const block = ['DO $$ BEGIN', '  PERFORM 1;', 'END $$;'].join(newline);
  const sql = ['-- no transaction', "-- It's one; not two.", "SELECT ';' ,", '  1;', '', block, 'SELECT 2'].join(
    newline,
  );
  expect(splitStatements(sql)).toEqual([`SELECT ';' ,${newline}  1;`, block, 'SELECT 2']);
});

test('every concurrent statement is in a "no transaction" migration, and can be run again', () => {
  const scripts = belfryMigrations().files.flatMap(({ up, down }) => [up, down]);
  const concurrent = scripts.filter((sql) => sql.includes('INDEX CONCURRENTLY'));
  expect(concurrent.length).toBeGreaterThan(0);
  for (const sql of concurrent) {
    expect(runsOutsideTransaction(sql), sql).toBe(true);
    expect(sql).not.toMatch(/INDEX CONCURRENTLY (?!IF (NOT )?EXISTS \w)/);
  }
});

import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { findPsql } from '../../shared/local-servers/programs.js';
import type { TestDatabase } from '../support/database.js';

const SHAPE = `
  SELECT format('%s.%s.%s %s %s %s', table_schema, table_name, column_name, data_type, is_nullable, column_default) AS line
    FROM information_schema.columns WHERE table_schema !~ '^(pg_|information_schema)' AND table_name !~ '_migration$'
  UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname !~ '^pg_' AND tablename !~ '_migration$'
  UNION ALL SELECT 'invalid ' || indexrelid::regclass FROM pg_index WHERE NOT indisvalid
  UNION ALL SELECT pg_get_functiondef(p.oid) FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
    WHERE nspname !~ '^(pg_|information_schema)'
  ORDER BY 1`;

/** The columns, indexes and functions of a database, as lines that can be compared. */
export async function shapeOf(database: TestDatabase): Promise<string[]> {
  return (await database.query(SHAPE)).map((row) => row.line);
}

/** Runs a script in one transaction, as most migration tools do. */
export async function psql(url: string, input: string): Promise<void> {
  const { path, env } = await findPsql();
  const options = { input, env: { PATH: process.env.PATH, ...env }, encoding: 'utf8' } as const;
  const { status, stderr } = spawnSync(path, ['-X', '-1', '-f', '-', '-v', 'ON_ERROR_STOP=1', url], options);
  expect(status, stderr).toBe(0);
}

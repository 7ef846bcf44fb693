// Tests of how statements are planned. They count what PostgreSQL reads, so they take no time into account.
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Statement } from '../../shared/postgres/client/database.js';
import { queryWithSettings } from '../../shared/postgres/client/transaction-settings.js';
import { createDatabase, type TestDatabase } from '../support/database.js';

/** A statement as it is sent, and what it may read once the tables are full. */
export interface PlanCase {
  statement: Statement;
  values: unknown[];
  /**
   * All that it may read of the large tables. A table's own name stands for a sequential scan. Reading by row address
   * is no scan, and counts only as pages.
   */
  mayRead: string[];
  /** How many pages of those tables and their indexes it may touch. This finds a scan of a whole index. */
  maxPages: number;
  /** The rows that it must return, where a statement that found nothing to do would read too little to prove anything. */
  returns?: object[];
}

/** The statements of a service, and the rows to try them on. */
export interface PlanSuite {
  /** The tables that grow. Reading any other costs nothing. */
  tables: string[];
  /** SQL that inserts the rows `first` to `last`. The tables are full at `size`. */
  insert(first: number, last: number): string;
  size: number;
  cases: Record<string, PlanCase>;
}

/** What the planner knew when each statement was first run: the rows that were there, and whether it had analysed them. */
const HISTORIES = {
  'new and empty': { rows: () => 0, analysed: false },
  'analysed while empty': { rows: () => 0, analysed: true },
  'analysed with 20 rows': { rows: () => 20, analysed: true },
  'analysed when full': { rows: (size: number) => size, analysed: true },
};

/** PostgreSQL plans the first five runs for their values. From the sixth on, it may keep one plan. */
const RUNS_UNTIL_KEPT = 6;
const TIMEOUT_MS = 60_000;

const COUNTERS = `
  SELECT relname AS name, pg_stat_get_xact_numscans(oid)::int AS scans, pg_stat_get_xact_blocks_fetched(oid)::int AS pages
  FROM pg_class
  WHERE oid = ANY ($1::regclass[]) OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = ANY ($1::regclass[]))
  ORDER BY relname`;

/** Runs a statement with the settings that `Database.query` gives it, rolls it back, and says what it read. */
async function run(session: pg.Client, tables: string[], { statement, values }: PlanCase) {
  await session.query('BEGIN');
  try {
    const before = (await session.query(COUNTERS, [tables])).rows;
    const config = typeof statement === 'string' ? { text: statement } : statement;
    const returned = await queryWithSettings(session, { ...config, values }, TIMEOUT_MS);
    const after = (await session.query(COUNTERS, [tables])).rows;
    return {
      returned,
      reads: after.filter(({ scans }, i) => scans > before[i].scans).map(({ name }) => name),
      pages: after.reduce((sum, { pages }, i) => sum + pages - before[i].pages, 0),
    };
  } finally {
    await session.query('ROLLBACK');
  }
}

/**
 * Adds a test for each case and each of the `HISTORIES`. The statement is run until its connection keeps a plan, and the
 * tables are then filled behind the planner's back. It is checked on that connection, and on a new one.
 */
export function testPlans({ tables, insert, size, cases }: PlanSuite): void {
  describe.each(Object.entries(HISTORIES))('on tables that were %s', (_, { rows, analysed }) => {
    let database: TestDatabase;
    const sessions: Record<string, pg.Client> = {};

    beforeAll(async () => {
      database = await createDatabase();
      for (const name of ['kept', 'new']) {
        sessions[name] = new pg.Client(database.url);
        await sessions[name].connect();
      }
      for (const table of tables) await database.query(`ALTER TABLE ${table} SET (autovacuum_enabled = off)`);
      await database.query(insert(1, rows(size)));
      if (analysed) await database.query(`VACUUM ANALYZE ${tables}`);
      for (const planCase of Object.values(cases)) {
        for (let runs = 0; runs < RUNS_UNTIL_KEPT; runs++) await run(sessions.kept, tables, planCase);
      }
      await database.query(insert(rows(size) + 1, size));
    });
    afterAll(async () => {
      await Promise.all(Object.values(sessions).map((session) => session.end()));
      await database?.drop();
    });

    test.each(Object.entries(cases))('%s reads only its own rows', async (_, planCase) => {
      for (const [plan, session] of Object.entries(sessions)) {
        const { returned, reads, pages } = await run(session, tables, planCase);
        if (planCase.returns) expect(returned, `the ${plan} plan`).toMatchObject(planCase.returns);
        if (planCase.mayRead.length > 0) expect(reads, `the ${plan} plan`).not.toEqual([]);
        expect(pages, `the ${plan} plan`).toBeGreaterThan(0);
        expect(planCase.mayRead, `the ${plan} plan`).toEqual(expect.arrayContaining(reads));
        expect(pages, `the ${plan} plan`).toBeLessThanOrEqual(planCase.maxPages);
      }
    });
  });
}

import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import { readSpan } from '../times.js';

/** The type of a failed event is any text that a producer sent. */
const MAX_TYPES = 1000;

const FIGURES = ['events', 'rows', 'read', 'muted', 'withdrawn'] as const;
type TypeStats = { type: string } & Record<(typeof FIGURES)[number], number>;

// No table has an index by time, which every write would pay for, so each is read once. An event may have only an
// outcome, as when it is held, or only rows, as when they were imported.
const COUNT_BY_TYPE = `
  SELECT type, count(*)::float AS events, sum(rows)::float AS rows, sum(read)::float AS read,
    sum(muted)::float AS muted, sum(withdrawn)::float AS withdrawn
  FROM (
    SELECT type, sum(rows) AS rows, sum(read) AS read, sum(muted) AS muted, sum(withdrawn) AS withdrawn
    FROM (
      -- A muted row is written as read.
      SELECT type, event_id, 1 AS rows, (is_read AND muted IS NOT TRUE)::int AS read, (muted IS TRUE)::int AS muted,
        (withdrawn_at IS NOT NULL)::int AS withdrawn
      FROM tb_notification WHERE created_at >= $1
      UNION ALL
      SELECT type, event_id, 0, 0, 0, 0 FROM tb_event_outcome WHERE recorded_at >= $1 AND type IS NOT NULL
    ) AS recent GROUP BY event_id, type
  ) AS event
  GROUP BY type ORDER BY rows DESC, events DESC, type LIMIT ${MAX_TYPES + 1}`;

function describe(since: Date, types: TypeStats[]): string[] {
  if (types.length === 0) return [`No events since ${since.toISOString()}.`];
  const line = (figures: readonly unknown[], type: string): string =>
    `${figures.map((figure) => String(figure).padStart(10)).join(' ')}  ${type}`;
  const lineOf = (stats: TypeStats): string =>
    line(
      FIGURES.map((name) => stats[name]),
      stats.type,
    );
  return [`Since ${since.toISOString()}:`, line(FIGURES, 'type'), ...types.map(lineOf)];
}

async function stats(operator: Operator, options: { since: string }): Promise<void> {
  const { isSystemType } = await import('../../../shared/catalog/interpret.js');
  const { since } = readSpan(options);
  const found = await (await operator.database()).query<TypeStats>(COUNT_BY_TYPE, [since]);
  if (found.length > MAX_TYPES) operator.warn(`there are over ${MAX_TYPES} types; these are the largest.`);
  const types = found.slice(0, MAX_TYPES).filter(({ type }) => !isSystemType(type));
  operator.print(types, () => describe(since, types));
}

/** Declares `belfry stats`. */
export function addStats(program: Command): void {
  program
    .command('stats')
    .description('count the events and rows of each type, and how many rows are read, muted and withdrawn')
    .option('--since <time>', 'a time with its zone, or an age such as 30m or 2h', '7d')
    .jsonOption()
    .operate(stats);
}

import { sql } from './sql.js';

/**
 * SQL: the query `queue` of a WITH RECURSIVE clause. It has each type that has waiting events, with its earliest `due_at`.
 * That takes one index probe for each type, however many events wait.
 */
export const QUEUES = sql`
  queue AS (
    (SELECT type, due_at FROM tb_event_outcome WHERE outcome = 'waiting' ORDER BY type, due_at LIMIT 1)
    UNION ALL
    SELECT next.* FROM queue, LATERAL (
      SELECT type, due_at FROM tb_event_outcome WHERE outcome = 'waiting' AND type > queue.type
      ORDER BY type, due_at LIMIT 1
    ) AS next
  )`;

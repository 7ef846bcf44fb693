const TOP = `
  SELECT * FROM (
    SELECT label, sum(calls) AS calls, round(sum(total_exec_time)) AS ms, sum(shared_blks_hit + shared_blks_read) AS blocks,
      left(regexp_replace(trim(min(query)), '[\\s|]+', ' ', 'g'), 140) AS query,
      rank() OVER (PARTITION BY label ORDER BY sum(total_exec_time) DESC) AS place
    FROM pg_stat_statements LEFT JOIN unnest($1::oid[], $2::text[]) AS labelled (dbid, label) USING (dbid)
    WHERE dbid <> (SELECT oid FROM pg_database WHERE datname = current_database())
    GROUP BY label, query
  ) AS ranked WHERE place <= 8 ORDER BY label, place`;

/** Runs the work, and prints the statements that took longest in each of its databases, the harness's own included. */
export async function withTopStatements({ admin, labels }, work) {
  await admin.query('CREATE EXTENSION IF NOT EXISTS pg_stat_statements; SELECT pg_stat_statements_reset()');
  await work();
  console.log('\n| Database | Calls | Total ms | Blocks | Statement |\n|---|--:|--:|--:|---|');
  for (const { label, calls, ms, blocks, query } of await admin.query(TOP, [
    [...labels.keys()],
    [...labels.values()],
  ])) {
    console.log(`| ${label ?? 'seeded'} | ${calls} | ${ms} | ${blocks} | \`${query}\` |`);
  }
}

// A job for each event, added in the business transaction, with the batching that its performance guide advises.
import { Logger, run } from 'graphile-worker';
import pg from 'pg';
import { singleWriter } from '../drain/write.js';
import { startRole } from './role.js';

const JOBS = 'graphile_worker._private_jobs';
const CONCURRENCY = 24;
const ADD_JOBS = `
  SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
    SELECT ('notify', event, NULL, NULL, NULL, NULL, NULL, NULL)::graphile_worker.job_spec
    FROM json_array_elements($1) AS event))`;

export async function worker({ DATABASE_URL: connectionString }) {
  const write = singleWriter(new pg.Pool({ connectionString, max: CONCURRENCY, idleTimeoutMillis: 0 }));
  const batching = { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
  await run({
    taskList: { notify: async (event) => void (await write(event)) },
    logger: new Logger(() => () => undefined),
    preset: { worker: { connectionString, concurrentJobs: CONCURRENCY, maxPoolSize: CONCURRENCY + 1, ...batching } },
  });
}

export async function graphileWorker(lab, database) {
  return {
    processes: { worker: await startRole(lab, import.meta.url, 'worker', { DATABASE_URL: database.url }) },
    table: JOBS,
    add: (session, events) => session.query(ADD_JOBS, [JSON.stringify(events)]),
    isEmpty: () => database.value(`SELECT max(id) IS NULL FROM ${JOBS}`),
  };
}

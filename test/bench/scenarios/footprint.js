import { setTimeout as pause } from 'node:timers/promises';
import { belfry } from '../drain/contenders.js';
import { drain } from '../drain/drain.js';
import { largest, oneRecipient } from '../drain/workloads.js';
import { startBelfry } from '../lab/processes.js';
import { each, figure } from '../lab/report.js';
import { peakMegabytes, timed, watchCpu } from '../lab/usage.js';
import { fromEveryone, SECRET, startApi } from '../read/api.js';
import { seeded } from '../read/seed.js';
import { COUNT, listOf } from '../read/truth.js';

const PIPELINE = ['outbox-relay', 'notification-writer'];
const LIMIT = { atMost: 200 };

export async function memory(lab, table) {
  const { events } = lab.size;
  const workloads = {
    [`${figure(events)} events`]: oneRecipient(events),
    [`${figure(events * 10)} events`]: oneRecipient(events * 10),
    [`${figure(events / 100)} events of 256 KiB`]: largest(events / 100),
  };
  for (const [name, workload] of Object.entries(workloads)) {
    const result = await lab.within(() => drain(lab, belfry, workload), name);
    for (const service of PIPELINE) table.row(`${service}, ${name}`, [result.memory[service]], 'MB', LIMIT);
    table.note(`${name} drained at ${figure(result.rate)} a second.`);
  }
  const api = await startApi(lab, lab.connect(await seeded(lab)));
  for (const { path } of [COUNT, listOf()]) await api.load(fromEveryone(lab, path));
  table.row('query-api, counts and lists', [peakMegabytes(api.process)], 'MB', LIMIT);
  table.note("Peak resident memory, in one run. The janitor's is in its own scenario.");
}

export async function idle(lab, table) {
  const names = [...PIPELINE, 'query-api'];
  const { services, nats } = await startBelfry(lab, await lab.database(), names, SECRET);
  // V8 collects the garbage of start-up once, 8 to 27 s later. A quick run may count that.
  await pause(lab.options.quick ? 9000 : 30_000);
  const runs = await lab.repeat(async () => {
    const cpu = watchCpu({ ...services, NATS: nats, PostgreSQL: lab.postgres });
    const ms = await timed(() => pause(6000));
    return Object.fromEntries(Object.entries(cpu()).map(([name, seconds]) => [name, (seconds * 100_000) / ms]));
  });
  const together = runs.map((run) => names.reduce((sum, name) => sum + run[name], 0));
  table.row('the three services', together, '% of a core', { atMost: 2 });
  for (const name of Object.keys(runs[0])) table.row(name, each(runs, name), '% of a core');
}

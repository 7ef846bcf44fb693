import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { refund } from '../support/events.js';
import { tempFolder } from '../support/run.js';
import { freePort } from '../support/servers.js';
import { type Stack, startStack } from '../support/stack.js';
import { read } from './workloads.js';

/** Starts a Prometheus that scrapes the services every second, and returns a function that asks it for values. */
async function startPrometheus(stack: Stack) {
  const [folder, port] = [tempFolder('prometheus'), await freePort()];
  const targets = Object.values(stack.services).map((service) => new URL(service.opsUrl).host);
  const job = { job_name: 'belfry/belfry', scrape_interval: '1s', static_configs: [{ targets }] };
  writeFileSync(join(folder, 'prometheus.yml'), JSON.stringify({ scrape_configs: [job] }));
  const args = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=127.0.0.1:${port}`];
  const prometheus = new Child('prometheus', args, { cwd: folder });
  onTestFinished(async () => void (await prometheus.end('SIGKILL')));
  await prometheus.waitFor(/ready to receive web requests/);
  return async (query: string): Promise<number[]> => {
    const response = await fetch(`http://127.0.0.1:${port}/api/v1/query?${new URLSearchParams({ query })}`);
    const { error, data } = await response.json();
    if (error) throw new Error(`${query}: ${error}`);
    return data.result.map(({ value: [, value] }) => Number(value));
  };
}

/** A delivery, a list, an access check and a refused token. */
async function makeTraffic(stack: Stack, eventId: string): Promise<void> {
  await stack.publish(refund(eventId));
  await stack.drained();
  const url = `${stack.apiUrl}/api/admin/notifications`;
  const headers = { authorization: `Bearer ${await stack.token('account', 7)}` };
  const { data } = await (await fetch(url, { headers })).json();
  await fetch(`${url}/${data.items[0].id}/target`, { headers });
  await fetch(url, { headers: { authorization: 'Bearer wrong' } });
}

test('every query of the dashboard gets a number from a Prometheus that scrapes the four services', async () => {
  const stack = await startStack({ services: ['outbox-relay', 'notification-writer', 'query-api', 'janitor'] });
  onTestFinished(stack.stop);
  const ask = await startPrometheus(stack);
  expect(await stack.cli(['janitor', '--once'])).toMatchObject({ code: 0 });
  expect(await stack.cli(['hold', '--type', 'refund.approved'])).toMatchObject({ code: 0 });
  const { panels } = JSON.parse(read('deploy/grafana/belfry.json'));
  const queries: string[] = panels
    .flatMap(({ targets = [] }) => targets)
    .map(({ expr }) => expr.replaceAll('$__rate_interval', '1m'));
  expect(queries.length).toBeGreaterThan(20);

  async function unanswered(wanted: string[]): Promise<string[]> {
    const answers = await Promise.all(wanted.map(ask));
    return wanted.filter((_, i) => !answers[i].some(Number.isFinite));
  }
  // A rate needs two scrapes with traffic between them.
  let events = 0;
  const afterMoreTraffic = () => makeTraffic(stack, `e${++events}`).then(() => unanswered(queries));
  await expect.poll(afterMoreTraffic, { interval: 1000 }).toEqual([]);
  expect(await unanswered(['max(belfry_misspelt)'])).toHaveLength(1);
  expect(await ask('up')).toEqual([1, 1, 1, 1]);
});

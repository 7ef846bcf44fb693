import { connect, type NatsConnection } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { read } from '../deploy/workloads.js';
import { refund, report } from '../support/events.js';
import { type LocalServer, startPostgres } from '../support/servers.js';
import { type Stack, startStack } from '../support/stack.js';
import { ask, scrape } from './scrape.js';

const ON_NATS = ['notification-writer', 'outbox-relay', 'query-api'];
const ADDED_BY_PROMETHEUS = ['job', 'instance'];
const { rules } = parse(read('deploy/prometheus/alerts.yml')).groups[0];
let stack: Stack;
let postgres: LocalServer;
let connection: NatsConnection;
let samples: string[];

beforeAll(async () => {
  postgres = await startPostgres();
  stack = await startStack({ postgres, services: [...ON_NATS, 'janitor'] });
  connection = await connect({ servers: stack.nats.url });
  // Each place that a user's text can come from carries the word "planted".
  await stack.publish(
    refund('planted-1', 'planted'),
    { event_id: 'planted-2', type: 'planted.type', data: {} },
    { event_id: 'planted-3', type: 'planted type', data: {} },
  );
  await stack.drained();
  await stack.cli(['hold', '--type', 'refund.approved']);
  const [{ id }] = await stack.database.query('SELECT id FROM tb_notification');
  const headers = { authorization: `Bearer ${await stack.token('account', 'planted')}`, 'x-request-id': 'planted' };
  for (const path of ['?type=planted', '/planted/target', `/${id}/target`, '/../../planted']) {
    for (const method of ['GET', 'PROPFIND']) {
      await (await fetch(`${stack.apiUrl}/api/admin/notifications${path}`, { method, headers })).text();
    }
  }
  samples = await scrape(...Object.values(stack.services));
});
afterAll(async () => {
  await connection.close();
  await stack.stop();
  await postgres.kill();
});

test.each(rules)('$alert uses only metrics and labels that are exposed, and has a runbook section', (rule) => {
  const metrics: string[] = rule.expr.match(/belfry_\w+/g);
  const exposed = samples.filter((line) => metrics.includes(line.match(/^\w+/)[0]));
  expect(new Set(exposed.map((line) => line.match(/^\w+/)[0]))).toEqual(new Set(metrics));
  const grouped = [...rule.expr.matchAll(/by \((.*?)\)/g)].flatMap(([, labels]) => labels.split(', '));
  const ownLabels = grouped.filter((label) => !ADDED_BY_PROMETHEUS.includes(label));
  for (const label of ownLabels) expect(exposed.join()).toMatch(new RegExp(`[{,]${label}=`));
  for (const [, label, values] of rule.expr.matchAll(/\{(\w+)=~"(.*?)"/g)) {
    if (ADDED_BY_PROMETHEUS.includes(label)) continue;
    for (const value of values.split('|')) expect(exposed.join()).toMatch(new RegExp(`[{,]${label}="${value}"`));
  }
  for (const [, label] of rule.annotations.summary.matchAll(/\$labels\.(\w+)/g)) expect(grouped).toContain(label);
  expect(read('docs/runbook.md')).toContain(`\n### ${rule.alert}\n`);
});

test('the runbook lists exactly the metrics that are exposed', () => {
  const exposed = samples.flatMap((line) => line.match(/^belfry_\w+/) ?? []);
  const names = exposed.map((name) => name.replace(/(?<=_seconds)_(bucket|sum|count)$/, ''));
  expect(new Set(read('docs/runbook.md').match(/(?<=^\| `)belfry_\w+/gm))).toEqual(new Set(names));
});

test("no label takes a user's text", () => {
  expect(samples).toContain('belfry_events_total{type="refund.rejected",outcome="delivered"} 1');
  expect(samples.join('\n')).toMatch(/belfry_events_total\{type="unknown"/);
  expect(samples.filter((line) => /planted|PROPFIND|\/\d/.test(line))).toEqual([]);
});

test('an event_id finds a failing event in the log of the service that it failed in', async () => {
  const linesOf = (name: string) => stack.services[name].output().split('\n');
  expect(linesOf('notification-writer')).toContainEqual(expect.stringContaining('"event_id":"planted-2"'));
  expect(linesOf('outbox-relay')).toContainEqual(expect.stringContaining('"event_id":"planted-3"'));
});

test('the services answer PING, INFO and STATS: all together, by name and by id', async () => {
  const gather = async (subject: string, maxMessages: number) => {
    const replies = [];
    const options = { strategy: 'count', maxMessages, maxWait: 30_000 };
    for await (const reply of await connection.requestMany(subject, '', options)) replies.push(reply.json());
    return replies.sort((a, b) => a.name.localeCompare(b.name));
  };
  const [text, number] = [expect.any(String), expect.any(Number)];
  const endpoint = { name: 'status', subject: 'belfry.ops.status', queue_group: text };
  const counters = { num_requests: number, num_errors: number, processing_time: number };
  const fields = {
    PING: {},
    INFO: { description: text, endpoints: [endpoint] },
    STATS: {
      started: expect.stringMatching(/^\d{4}-.*Z$/),
      endpoints: [{ ...endpoint, ...counters, average_processing_time: number, last_error: text }],
    },
  };
  const version = expect.stringMatching(/^\d+\.\d+\.\d+/);
  for (const [verb, more] of Object.entries(fields)) {
    const type = `io.nats.micro.v1.${verb.toLowerCase()}_response`;
    const replies = await gather(`$SRV.${verb}`, 3);
    expect(replies).toEqual(ON_NATS.map((name) => ({ type, name, id: text, version, metadata: {}, ...more })));
    const [{ name, id }] = replies;
    expect(await gather(`$SRV.${verb}.${name}`, 1)).toMatchObject([{ id }]);
    expect(await gather(`$SRV.${verb}.${name}.${id}`, 1)).toMatchObject([{ id }]);
  }
});

test('belfry.ops.status answers what belfry status does', async () => {
  await stack.cli(['janitor', '--once']);
  const steady = (status) => ({
    ...status,
    writers: status.writers.state,
    stream: status.stream.messages,
    outboxes: status.outboxes.map((outbox) => ({
      ...outbox,
      heartbeat_age_seconds: typeof outbox.heartbeat_age_seconds,
    })),
  });
  // A retry may end between the two readings.
  await vi.waitFor(async () => {
    const answer = (await connection.request('belfry.ops.status', '', { timeout: 30_000 })).json();
    expect(steady(answer)).toEqual(steady(await report(stack, 'status')));
    expect(answer).toMatchObject({ outboxes: [{ relay: 'alive' }], consumer: { lag: 0 }, janitor: expect.any(Object) });
  }, 60_000);
});

test('while a server is down, /healthz and /metrics answer and /readyz names it', async () => {
  const services = Object.entries(stack.services);
  for (const [server, setting, needs] of [
    [stack.nats, 'NATS_URL', ['outbox-relay', 'notification-writer']],
    [postgres, 'DATABASE_URL', Object.keys(stack.services)],
  ]) {
    await server.kill();
    for (const [name, service] of services) {
      const readiness = needs.includes(name)
        ? { status: 503, text: expect.stringContaining(setting) }
        : { status: 200 };
      await expect.poll(() => ask(service, '/readyz'), { message: name }).toMatchObject(readiness);
      expect((await ask(service, '/healthz')).status).toBe(200);
      const metrics = await ask(service, '/metrics');
      expect(metrics.status).toBe(200);
      // BelfryDependencyDown rests on this.
      expect(metrics.text).not.toMatch(/^belfry_consumer_lag/m);
    }
    await server.start();
    await Promise.all(services.map(([, service]) => service.ready()));
  }
});

test("the writer reports a dead relay's heartbeat, until the runbook's statement retires its outbox", async () => {
  const heartbeats = async () =>
    (await scrape(stack.services['notification-writer']))
      .filter((line) => line.startsWith('belfry_relay_heartbeat_age_seconds'))
      .map((line) => Number(line.split(' ').at(-1)));
  await stack.services['outbox-relay'].stop();
  await expect.poll(async () => (await heartbeats())[0]).toBeGreaterThan(2);
  const [{ id }] = (await report(stack, 'status')).outboxes;
  await stack.database.query(
    read('docs/runbook.md')
      .match(/^DELETE FROM tb_outbox_relay.*/m)[0]
      .replace('<id>', id),
  );
  expect(await heartbeats()).toEqual([]);
});

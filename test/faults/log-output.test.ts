import { execFileSync } from 'node:child_process';
import { closeSync, constants, createReadStream, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { recipientsOf, refund } from '../support/events.js';
import { type ServiceProcess, spawnService } from '../support/processes.js';
import { tempFolder } from '../support/run.js';
import { startStack } from '../support/stack.js';

async function startWithOutput(path: string) {
  const stack = await startStack({ services: [] });
  const descriptors = [];
  onTestFinished(async () => {
    for (const service of Object.values(stack.services)) service.signal('SIGKILL');
    for (const descriptor of descriptors) closeSync(descriptor);
    await stack.stop();
  });
  const start = async (output: string, ...names: string[]) => {
    for (const name of names) {
      descriptors.push(openSync(output, 'r+'));
      stack.services[name] = spawnService(name, stack.env, { stdout: descriptors.at(-1) });
    }
    await Promise.all(names.map((name) => stack.services[name].ready()));
  };
  await start(path, 'query-api');
  const headers = { authorization: `Bearer ${await stack.token('account', 7)}`, 'x-request-id': 'r'.repeat(64) };
  const request = async () => {
    const signal = AbortSignal.timeout(20_000);
    const response = await fetch(`${stack.apiUrl}/api/admin/notifications/types`, { headers, signal });
    await response.arrayBuffer();
    expect(response.status).toBeLessThan(500);
  };
  const expectDelivery = async (output = path) => {
    await start(output, 'outbox-relay', 'notification-writer');
    await stack.publish(refund('event'));
    await expect.poll(() => recipientsOf(stack, 'event')).toEqual(['7']);
  };
  return { stack, api: stack.services['query-api'], request, expectDelivery };
}

function newPipe() {
  const pipe = join(tempFolder(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  return pipe;
}

function fullPipe() {
  const pipe = newPipe();
  const descriptor = openSync(pipe, constants.O_RDWR | constants.O_NONBLOCK);
  onTestFinished(() => closeSync(descriptor));
  writeSync(descriptor, Buffer.alloc(16 * 1024 * 1024));
  expect(() => writeSync(descriptor, 'x')).toThrow('EAGAIN');
  return pipe;
}

async function droppedLines({ opsUrl }: ServiceProcess) {
  const metrics = await (await fetch(`${opsUrl}/metrics`)).text();
  return Number(metrics.match(/^belfry_log_lines_dropped_total (\d+)/m)?.[1]);
}

test('standard output is a full disk: work goes on, and each lost line is counted', async () => {
  const { stack, api, request, expectDelivery } = await startWithOutput('/dev/full');
  const before = await droppedLines(api);
  for (let n = 0; n < 5; n++) await request();
  await expect.poll(() => droppedLines(api)).toBe(before + 5);
  await expectDelivery();
  for (const service of Object.values(stack.services)) expect((await service.stop()).code).toBe(0);
});

test('standard output is a stalled pipe: work goes on, lost lines are counted, and the rest arrive whole', async () => {
  const pipe = newPipe();
  const { stack, api, request, expectDelivery } = await startWithOutput(pipe);
  while ((await droppedLines(api)) === 0) await Promise.all(Array.from({ length: 100 }, request));
  // In query-api's pipe, their lines could land inside one that it has half written.
  await expectDelivery(fullPipe());
  for (const name of ['outbox-relay', 'notification-writer']) expect((await stack.services[name].stop()).code).toBe(0);

  let log = '';
  createReadStream(pipe, 'utf8').on('data', (text) => {
    log += text;
  });
  await expect.poll(() => log.length).toBeGreaterThan(1_000_000);
  await api.stop();
  await expect.poll(() => log.slice(-200)).toContain('"stopped"');
  for (const line of log.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
});

test('an uncaught exception is logged with its frames and without its message', async () => {
  const preload = join(tempFolder(), 'faulty.mjs');
  writeFileSync(preload, `process.on('SIGHUP', () => { throw new Error('card 4111'); });`);
  const stack = await startStack({ services: ['janitor'], env: { NODE_OPTIONS: `--import=${preload}` } });
  onTestFinished(() => stack.stop());
  const { janitor } = stack.services;
  janitor.signal('SIGHUP');
  expect((await janitor.exited).code).toBe(1);
  expect(janitor.output()).toMatch(/"level":"fatal".*faulty\.mjs:1/);
  expect(janitor.output()).not.toContain('card 4111');
});

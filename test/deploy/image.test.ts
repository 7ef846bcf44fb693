import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { buildImage, type Image } from './image.js';
import { rehearse } from './rehearsal.js';
import { collect, composeWorkloads, kubernetesWorkloads, newSecrets, readCompose, supplied } from './workloads.js';

const SERVICES = ['janitor', 'notification-writer', 'outbox-relay', 'query-api'];
const secrets = newSecrets();
let image: Image;
beforeAll(async () => {
  image = await buildImage();
}, 600_000);

test('the Dockerfile names a user other than root, and its steps leave neither sources nor development tools', () => {
  expect(image.user).toMatch(/^[1-9]\d*:[1-9]\d*$/);
  for (const path of ['services', 'node_modules/typescript', 'node_modules/vitest']) {
    expect(existsSync(join(image.workdir, path)), path).toBe(false);
  }
});

test.each([
  ['Compose', () => composeWorkloads(readCompose(secrets), secrets)],
  [
    'the trial overlay',
    () => kubernetesWorkloads([...collect('deploy/kubernetes/overlays/trial'), supplied('Secret', 'belfry', secrets)]),
  ],
])(
  'the commands and settings of %s, run as processes without Docker, deliver an event and stop cleanly',
  async (_, workloads) => {
    const { children, query, belfry, titles } = await rehearse(image, workloads(), secrets.POSTGRES_PASSWORD);
    expect([...children.keys()].sort()).toEqual([...SERVICES, 'nats'].sort());
    const data = JSON.stringify({ title: 'Disk', message: 'Nearly full', account_ids: [7] });
    await query('belfry', `SELECT belfry_publish('first', 'system.alert', $1::text)`, [data]);
    await expect.poll(() => query('belfry', 'SELECT FROM tb_notification')).toHaveLength(1);
    expect(await titles('7')).toEqual(['Disk']);
    expect(await belfry('toolbox', 'trace', '--account', '7')).toContain('first');
    await belfry('toolbox', 'status', '--check');
    for (const name of SERVICES)
      expect(await children.get(name).end('SIGTERM'), name).toEqual({ code: 0, signal: null });
  },
);

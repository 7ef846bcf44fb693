import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { freePort } from '../../shared/local-servers/ports.js';
import { blocks, createProject } from '../docs/manual.js';
import { initialisedDataFolder, paste } from '../support/dev.js';
import { ROOT, tempFolder } from '../support/run.js';
import { newPage, texts } from './browser.js';

const text = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');

test('the tutorial has under 1,000 words', () => {
  expect(text.split(/\s+/).length).toBeLessThan(1000);
});

test("the tutorial's files and commands, with linked packages and free ports, lead to a bell whose clicks are checked", async () => {
  const [apiPort, appPort] = [await freePort(), await freePort()];
  const onFreePorts = (code) => code.replace(/\b(3000|8080)\b/g, (port) => (port === '3000' ? apiPort : appPort));
  const [install, startBelfry, assign, startApp, reassign, ...rest] = blocks('tutorial.md', '1. Install', 'sh').map(
    onFreePorts,
  );
  expect(rest).toEqual([]);
  const files = [...text.matchAll(/as `([\w.]+)`:\n\n```\w+\n(.*?)```/gs)].map(([, name, code]) => [
    name,
    onFreePorts(code),
  ]);
  const cwd = createProject(Object.fromEntries(files), install.match(/\.tgz (.*)/)[1].split(' '));
  mkdirSync(join(cwd, 'node_modules/.bin'));
  writeFileSync(
    join(cwd, 'node_modules/.bin/belfry'),
    `#!/bin/sh\nexec node "${ROOT}/dist/services/cli/main.js" "$@"`,
    { mode: 0o755 },
  );
  await initialisedDataFolder(join(cwd, '.belfry'));

  const terminal = `set -e; cd '${cwd}'; export PORT=${apiPort} LOCAL_PORTS=${process.env.LOCAL_PORTS} XDG_STATE_HOME='${tempFolder('state')}'\n`;
  const belfry = new Child('sh', ['-c', terminal + startBelfry], { env: process.env });
  await belfry.waitFor(/"pid".*\n/);
  const { pid } = JSON.parse(belfry.output().match(/^\{.*"pid".*/m)[0]);
  onTestFinished(async () => {
    process.kill(pid, 'SIGTERM');
    await belfry.exited;
  });
  expect(await paste(terminal + assign)).toMatch(/delivered.*"title":"You have a new task".*"total":1/s);
  const app = new Child('sh', ['-c', `${terminal}exec ${startApp}`], { env: process.env });
  onTestFinished(async () => void (await app.end('SIGKILL')));
  await app.waitFor(/Ready/);

  const page = await newPage();
  const clickNotification = async () => {
    await page.locator('[part=bell]').click();
    await page.getByText('You have a new task').click();
  };
  await page.goto(onFreePorts(text.match(/Open <(.*)>/)[1]));
  await texts(page.locator('[part~=badge]')).toEqual(['1']);
  await clickNotification();
  await page.waitForURL('**/tasks/1');
  await texts(page.locator('body')).toEqual(['Water the plants']);

  await paste(terminal + reassign);
  await page.goBack();
  await clickNotification();
  await texts(page.locator('[part~=notice]')).toEqual([expect.stringContaining('not available')]);
});

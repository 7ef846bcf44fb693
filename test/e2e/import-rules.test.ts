import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, tempFolder } from '../support/run.js';

test.each([
  ['services/janitor/x.ts', '../query-api/service.js', false],
  ['services/demo/x.ts', '../cli/terminal.js', false],
  ['services/janitor/x.ts', '../../shared/database/database.js', true],
  ['services/cli/x.ts', '../janitor/service.js', true],
  ['shared/bus/x.ts', '../../services/janitor/service.js', false],
  ['shared/contract/x.ts', 'hono', false],
  ['shared/contract/x.ts', 'node:http', false],
  ['shared/contract/x.ts', 'zod', true],
  ['shared/contract/constants.ts', 'zod', false],
  ['shared/catalog/x.ts', '@nats-io/jetstream', false],
  ['shared/catalog/masking/x.ts', '../../database/database.js', false],
  ['shared/catalog/masking/x.ts', '../../contract/constants.js', true],
  ['shared/catalog/preset/x.ts', '../authoring.js', true],
  ['shared/catalog/preset/x.ts', '../interpret.js', false],
  ['shared/delivery/x.ts', '../catalog/interpret.js', true],
  ['shared/delivery/x.ts', '../catalog/preset/index.js', false],
  ['shared/channel/x.ts', '../delivery/recipients.js', true],
  ['shared/channel/x.ts', '../../services/notification-writer/service.js', false],
  ['shared/producer/x.ts', '@mikro-orm/core', false],
  ['shared/producer/x.ts', 'pg', false],
  ['shared/producer/x.ts', '../runtime/log.js', false],
  ['shared/producer/x.ts', '../../services/cli/terminal.js', false],
  ['shared/inbox/x.ts', 'zod', false],
  ['shared/inbox/x.ts', '../catalog/field.js', false],
  ['shared/inbox/x.ts', 'lit/directives/repeat.js', true],
])('the linter on %s importing %s: allowed is %s', (file, source, allowed) => {
  const cwd = tempFolder();
  for (const name of ['biome.json', '.gitignore']) copyFileSync(join(ROOT, name), join(cwd, name));
  mkdirSync(dirname(join(cwd, file)), { recursive: true });
  writeFileSync(join(cwd, file), `export { x } from '${source}';\n`);
  const { status, stderr } = spawnSync(join(ROOT, 'node_modules/.bin/biome'), ['lint', file], {
    cwd,
    encoding: 'utf8',
  });
  expect([status, stderr.includes('noRestrictedImports')]).toEqual(allowed ? [0, false] : [1, true]);
});

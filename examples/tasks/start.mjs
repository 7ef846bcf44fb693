// Starts a private Belfry with this catalog, and then the product's own service. Ctrl-C stops both.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { startService } from './service/server.mjs';

const OPTIONS = {
  port: { type: 'string', default: '4000' },
  'data-dir': { type: 'string', default: '.belfry-tasks' },
};

/** Runs `belfry dev` for as long as this process lives, and returns the addresses that it prints. */
async function startBelfry(dataDir, jwtSecret) {
  const { bin } = createRequire(import.meta.url)('belfry/package.json');
  const command = fileURLToPath(new URL(bin.belfry, import.meta.resolve('belfry/package.json')));
  const catalog = fileURLToPath(new URL('catalog.mjs', import.meta.url));
  const args = ['dev', '--no-demo', '--json', '--port', '0', '--data-dir', dataDir];
  const belfry = spawn(process.execPath, [command, ...args], {
    env: { ...process.env, CATALOG: catalog, ADMIN_JWT_SECRET: jwtSecret },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  for (const event of ['SIGINT', 'SIGTERM', 'exit']) process.on(event, () => belfry.kill());
  belfry.on('exit', (code) => process.exit(code ?? 1));

  const [line] = await once(createInterface(belfry.stdout), 'line');
  const { api_url, database_url, nats_url } = JSON.parse(line);
  return { apiUrl: api_url, databaseUrl: database_url, natsUrl: nats_url };
}

try {
  const { values } = parseArgs({ options: OPTIONS });
  const jwtSecret = randomBytes(32).toString('hex');
  const addresses = await startBelfry(values['data-dir'], jwtSecret);
  const url = await startService({ ...addresses, jwtSecret, port: Number(values.port) });
  console.log(`The database is at ${addresses.databaseUrl}\nThe example is at ${url}`);
} catch (error) {
  console.error(`The example could not start: ${error.message}`);
  process.exit(1);
}

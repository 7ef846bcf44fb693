// Starts a private Belfry with this catalog, and then the product's own service. Ctrl-C stops both.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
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
function startBelfry(dataDir, jwtSecret) {
  const { bin } = createRequire(import.meta.url)('belfry/package.json');
  const command = fileURLToPath(new URL(bin.belfry, import.meta.resolve('belfry/package.json')));
  const catalog = fileURLToPath(new URL('catalog.mjs', import.meta.url));
  const belfry = spawn(process.execPath, [command, 'dev', '--no-demo', '--port', '0', '--data-dir', dataDir], {
    env: { ...process.env, CATALOG: catalog, ADMIN_JWT_SECRET: jwtSecret },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  for (const event of ['SIGINT', 'SIGTERM', 'exit']) process.on(event, () => belfry.kill());
  belfry.on('exit', (code) => process.exit(code ?? 1));

  const printed = {};
  return new Promise((resolve) => {
    createInterface(belfry.stdout).on('line', (line) => {
      console.log(line);
      const [label, value] = line.trim().split(/ +/);
      printed[label] = value;
      if (!line.startsWith('Belfry is ready')) return;
      resolve({ apiUrl: printed.API, databaseUrl: printed.PostgreSQL, natsUrl: printed.NATS });
    });
  });
}

try {
  const { values } = parseArgs({ options: OPTIONS });
  const jwtSecret = randomBytes(32).toString('hex');
  const addresses = await startBelfry(values['data-dir'], jwtSecret);
  const url = await startService({ ...addresses, jwtSecret, port: Number(values.port) });
  console.log(`\nThe example is at ${url}`);
} catch (error) {
  console.error(`The example could not start: ${error.message}`);
  process.exit(1);
}

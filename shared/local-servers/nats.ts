import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Child } from './child.js';
import { freePort, LOOPBACK } from './ports.js';
import { findNats } from './programs.js';
import { endOrphans, LocalServer } from './server.js';

/** How to run nats-server. */
export interface NatsOptions {
  dataDir: string;
  /** Kept if it is free. */
  port?: number;
  /** Requires a login as `belfry`, which the URL then holds. Letters and digits. */
  password?: string;
  /** More configuration, such as `cluster`, `authorization` or `tls`. */
  config?: string;
  args?: string[];
}

/** Starts nats-server with JetStream. The caller must be the only user of the data folder. */
export async function startNats(options: NatsOptions): Promise<LocalServer> {
  const { password, config = '', args = [] } = options;
  const program = await findNats();
  await mkdir(options.dataDir, { recursive: true, mode: 0o700 });
  const dataDir = await realpath(options.dataDir);
  const file = join(dataDir, 'nats.conf');
  const signature = ['--store_dir', dataDir, '--config', file];
  await endOrphans(signature.join(' '));
  const port = await freePort(options.port);
  // A password among the arguments would show in every user's process list.
  const login = password ? `authorization { user: belfry, password: "${password}" }\n` : '';
  await writeFile(file, `listen: "${LOOPBACK}:${port}"\n${login}${config}\n`, { mode: 0o600 });
  const server = new LocalServer({
    url: `nats://${password ? `belfry:${password}@` : ''}${LOOPBACK}:${port}`,
    port,
    dataDir,
    ready: /Listening for client connections/,
    spawn: () => new Child(program.path, ['--jetstream', ...args, ...signature], { env: program.env }),
  });
  await server.start();
  return server;
}

import { join } from 'node:path';
import { endChildren } from '../../../shared/local-servers/child.js';
import { startNats } from '../../../shared/local-servers/nats.js';
import { startPostgres } from '../../../shared/local-servers/postgres.js';
import type { LocalServer } from '../../../shared/local-servers/server.js';
import { pause } from '../../../shared/runtime/time.js';
import { warn } from '../terminal.js';
import type { DevState } from './data-folder.js';
import type { Lifetime } from './lifetime.js';

/** Starts the server again whenever it ends, until the run stops. The services wait for it meanwhile. */
async function keepUp(name: string, server: LocalServer, stopping: AbortSignal): Promise<void> {
  for (;;) {
    await server.exited;
    await pause(1000, stopping);
    if (stopping.aborted) return;
    warn(`${name} ended; starting it again.`, process);
    await server.start();
  }
}

/** Starts both servers in the data folder, on the ports of last time if those are free. */
export async function startServers(
  dataDir: string,
  state: DevState,
  lifetime: Lifetime,
): Promise<{ postgres: LocalServer; nats: LocalServer }> {
  const start = async (name: 'postgres' | 'nats', starter: typeof startPostgres): Promise<LocalServer> => {
    const server = await starter({
      dataDir: join(dataDir, name),
      password: state.secrets[name],
      port: state.ports[name],
    });
    lifetime.defer(() => server.stop());
    keepUp(name, server, lifetime.stopping).catch(lifetime.fail);
    return server;
  };
  // Ctrl-C should not wait for a download.
  lifetime.stopping.addEventListener('abort', endChildren);
  const starts = [start('postgres', startPostgres), start('nats', startNats)] as const;
  await Promise.allSettled(starts);
  lifetime.stopping.removeEventListener('abort', endChildren);
  const [postgres, nats] = await Promise.all(starts);
  return { postgres, nats };
}

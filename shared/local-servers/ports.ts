import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** The only address that local servers listen on. */
export const LOOPBACK = '127.0.0.1';

// Below the range of outgoing connections, so that a restart finds its port free.
const [LOWEST = 0, HIGHEST = 0] = (process.env.LOCAL_PORTS ?? '12000-31999').split('-').map(Number);

const handedOut = new Set<number>();

/** Whether a server could listen on this loopback port now. */
export async function isFree(port: number): Promise<boolean> {
  const probe = createServer();
  try {
    await once(probe.listen(port, LOOPBACK), 'listening');
  } catch {
    return false;
  }
  await once(probe.close(), 'close');
  return true;
}

/** The preferred port if it is free. Else one of `LOCAL_PORTS`. */
export async function freePort(preferred?: number): Promise<number> {
  if (preferred && (await isFree(preferred))) return preferred;
  for (let tries = 0; tries < 1000; tries++) {
    const port = randomInt(LOWEST, HIGHEST + 1);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await isFree(port)) return port;
  }
  throw new Error(`No port is free on ${LOOPBACK}.`);
}

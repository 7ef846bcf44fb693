import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { UsageError } from '../contract/errors.js';

/** The only address that local servers listen on. */
export const LOOPBACK = '127.0.0.1';

// Below the range of outgoing connections, so that a restart finds its port free.
const DEFAULT_RANGE = '12000-31999';

/** The first and last port of `LOCAL_PORTS`. */
export function localPorts(range = process.env.LOCAL_PORTS || DEFAULT_RANGE): [first: number, last: number] {
  const [, first = 0, last = 0] = range.match(/^\s*(\d+)\s*-\s*(\d+)\s*$/)?.map(Number) ?? [];
  if (first >= 1 && first <= last && last <= 65_535) return [first, last];
  throw new UsageError(`LOCAL_PORTS must be a range of ports from 1 to 65535, like ${DEFAULT_RANGE}.`);
}

/** Ports whose server may not listen yet, or may be down for a while. The oldest come first. */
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
  const [first, last] = localPorts();
  if (preferred && (await isFree(preferred))) return preferred;
  // However many a process has asked for, half of the range stays on offer.
  for (const oldest of handedOut) {
    if (handedOut.size <= (last - first) / 2) break;
    handedOut.delete(oldest);
  }
  for (let tries = 0; tries < 1000; tries++) {
    const port = randomInt(first, last + 1);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await isFree(port)) return port;
  }
  throw new UsageError(`No port from ${first} to ${last} is free on ${LOOPBACK}: set LOCAL_PORTS to another range.`);
}

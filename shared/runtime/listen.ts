import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { UsageError } from '../contract/errors.js';

/** Starts listening and returns the port, or throws a `UsageError` that names the setting. */
export async function listen(server: Server, setting: string, port: number, host?: string): Promise<number> {
  try {
    await once(server.listen({ port, host, backlog: 4096 }), 'listening');
  } catch (error) {
    throw new UsageError(
      `Cannot listen on ${setting} ${port}${host ? ` at HOST ${host}` : ''}: ${(error as Error).message}`,
    );
  }
  return (server.address() as AddressInfo).port;
}

import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';

type Answer = [status: number, body: string, contentType?: string];

/** The probes and metrics of one service. `notReady` lists what the service is waiting for. */
export function createOpsServer(metrics: Registry, notReady: () => Promise<string[]>): Server {
  async function answer(path: string | undefined): Promise<Answer> {
    if (path === '/healthz') return [200, 'ok\n'];
    if (path === '/metrics') return [200, await metrics.metrics(), metrics.contentType];
    if (path !== '/readyz') return [404, 'not found\n'];
    const missing = await notReady();
    return missing.length === 0 ? [200, 'ready\n'] : [503, `waiting for ${missing.join(', ')}\n`];
  }

  return createServer(async (request, response) => {
    const [status, body, contentType = 'text/plain'] = await answer(request.url?.split('?')[0]).catch(
      (): Answer => [500, 'failed\n'],
    );
    response.writeHead(status, { 'content-type': contentType }).end(body);
  });
}

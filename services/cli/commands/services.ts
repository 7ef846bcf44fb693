import type { Command } from 'commander';
import type { Service } from '../../../shared/runtime/service.js';

const SERVICES: [name: string, description: string, load: () => Promise<{ service: Service }>][] = [
  [
    'outbox-relay',
    'stream committed events from an outbox into JetStream',
    () => import('../../outbox-relay/service.js'),
  ],
  [
    'notification-writer',
    'write one notification for each recipient of each event',
    () => import('../../notification-writer/service.js'),
  ],
  ['query-api', 'serve the HTTP API', () => import('../../query-api/service.js')],
];

/** Declares the commands that each run one service. */
export function addServices(program: Command): void {
  for (const [name, description, load] of SERVICES) {
    program
      .command(name)
      .description(`${description}, until SIGTERM`)
      .action(async () => (await import('../run-service.js')).runService((await load()).service));
  }
}

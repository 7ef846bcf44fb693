#!/usr/bin/env node
import { Command } from 'commander';
import { VERSION } from '../../shared/runtime/package.js';
import { addCatalog } from './commands/catalog.js';
import { addDeadLetters } from './commands/dead-letters.js';
import { addDev } from './commands/dev.js';
import { addDirectory } from './commands/directory.js';
import { addErase } from './commands/erase.js';
import { addJanitor } from './commands/janitor.js';
import { addMigrate } from './commands/migrate.js';
import { addPublish } from './commands/publish.js';
import { addServices } from './commands/services.js';
import { addStatus } from './commands/status.js';
import { addToken } from './commands/token.js';
import { addTrace } from './commands/trace.js';
import { addWithdraw } from './commands/withdraw.js';
import { printable } from './terminal.js';

// A command's module only declares it. Its action imports the libraries it needs, so that the others start quickly.
const program = new Command('belfry')
  .description('A self-hosted in-app notification inbox on PostgreSQL and NATS JetStream.')
  .version(VERSION);
addDev(program);
addMigrate(program);
addServices(program);
addJanitor(program);
addPublish(program);
addStatus(program);
addTrace(program);
addDeadLetters(program);
addWithdraw(program);
addDirectory(program);
addErase(program);
addCatalog(program);
addToken(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`belfry: ${printable(error instanceof Error ? error.message : String(error))}\n`);
  process.exit(1);
}

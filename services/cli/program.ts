import { CommanderError } from 'commander';
import { VERSION } from '../../shared/runtime/package.js';
import { Command } from './command.js';
import { addCatalog } from './commands/catalog.js';
import { addDeadLetters } from './commands/dead-letters.js';
import { addDev } from './commands/dev.js';
import { addDirectory } from './commands/directory.js';
import { addErase } from './commands/erase.js';
import { addHoldAndRelease } from './commands/hold.js';
import { addJanitor } from './commands/janitor.js';
import { addMigrate } from './commands/migrate.js';
import { addNoRecipient } from './commands/no-recipient.js';
import { addPublish } from './commands/publish.js';
import { addReplay } from './commands/replay.js';
import { addServices } from './commands/services.js';
import { addStats } from './commands/stats.js';
import { addStatus } from './commands/status.js';
import { addToken } from './commands/token.js';
import { addTrace } from './commands/trace.js';
import { addWithdraw } from './commands/withdraw.js';
import { type Terminal, warn } from './terminal.js';

/** In the order of `--help`. */
const COMMANDS = [
  addDev,
  addMigrate,
  addServices,
  addJanitor,
  addPublish,
  addStatus,
  addStats,
  addTrace,
  addDeadLetters,
  addNoRecipient,
  addReplay,
  addHoldAndRelease,
  addWithdraw,
  addDirectory,
  addErase,
  addCatalog,
  addToken,
];

/** Runs the command that the arguments name, and returns its exit code. */
export async function runProgram(args: string[], terminal: Terminal): Promise<number> {
  const program = new Command('belfry', terminal)
    .description('A self-hosted in-app notification inbox on PostgreSQL and NATS JetStream.')
    .version(VERSION)
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(text),
    })
    .exitOverride();
  for (const add of COMMANDS) add(program);
  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    // Commander has printed its own message, or the help.
    if (error instanceof CommanderError) return error.exitCode;
    warn(error instanceof Error ? error.message : String(error), terminal);
    return 1;
  }
}

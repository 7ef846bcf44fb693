import type { Command } from '../command.js';
import { addDirectoryForget } from './directory-forget.js';
import { addDirectoryShow } from './directory-show.js';
import { addDirectorySync } from './directory-sync.js';

/** Declares `belfry directory`. */
export function addDirectory(program: Command): void {
  const directory = program.command('directory').description('show, repair or forget what Belfry knows of a recipient');
  addDirectoryShow(directory);
  addDirectorySync(directory);
  addDirectoryForget(directory);
}

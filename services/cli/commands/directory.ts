import type { Command } from '../command.js';
import { addDirectoryForget } from './directory-forget.js';
import { addDirectoryShow } from './directory-show.js';

/** Declares `belfry directory`. */
export function addDirectory(program: Command): void {
  const directory = program.command('directory').description('show or forget what Belfry knows of a recipient');
  addDirectoryShow(directory);
  addDirectoryForget(directory);
}

#!/usr/bin/env node
import { runProgram } from './program.js';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

const exitCode = await runProgram(process.argv.slice(2), process);
// What failed may have left a connection or a pipe open, so the process ends as soon as its output is written.
if (exitCode !== 0) process.stdout.write('', () => process.exit(exitCode));

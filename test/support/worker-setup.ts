// A worker would otherwise go on after vitest is killed, and keep its servers and services alive.
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));

import { localPorts } from '../../shared/local-servers/ports.js';

// A worker would otherwise go on after vitest is killed, and keep its servers and services alive.
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));

// A port is unbound while its server starts or is down, so each worker keeps to a share that no other one takes.
const SHARES = 5;
const [first, last] = localPorts();
const share = Math.floor((last - first + 1) / SHARES);
const lowest = first + (Number(process.env.VITEST_POOL_ID) % SHARES) * share;
process.env.LOCAL_PORTS = `${lowest}-${lowest + share - 1}`;

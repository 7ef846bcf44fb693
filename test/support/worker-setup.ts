// A worker would otherwise go on after vitest is killed, and keep its servers and services alive.
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));

// A port is unbound while its server starts or is down, so each worker keeps to ports that no other one takes.
const lowest = 12_000 + (Number(process.env.VITEST_POOL_ID) % 8) * 2500;
process.env.LOCAL_PORTS = `${lowest}-${lowest + 2499}`;

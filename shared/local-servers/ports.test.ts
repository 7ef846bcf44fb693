import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort, localPorts } from './ports.js';

test.each(['20000-20010', ' 20000 - 20010\r'])('reads the range %j', (range) => {
  expect(localPorts(range)).toEqual([20_000, 20_010]);
});

test.each(['20000', 'many', '30000-20000', '0-10', '60000-70000', '1-2-3'])('refuses %j by name', (range) => {
  expect(() => localPorts(range)).toThrow(/^LOCAL_PORTS must be a range/);
});

test('a range does not run out, and a port is not handed out again soon', async () => {
  const [first] = localPorts();
  vi.stubEnv('LOCAL_PORTS', `${first}-${first + 99}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const ports = [];
  for (let n = 0; n < 150; n++) ports.push(await freePort());
  expect(ports.filter((port, n) => ports.slice(n + 1, n + 10).includes(port))).toEqual([]);
});

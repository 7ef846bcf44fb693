import { expect, test } from 'vitest';
import { localPorts } from './ports.js';

test.each(['20000-20010', ' 20000 - 20010\r'])('reads the range %j', (range) => {
  expect(localPorts(range)).toEqual([20_000, 20_010]);
});

test.each(['20000', 'many', '30000-20000', '0-10', '60000-70000', '1-2-3'])('refuses %j by name', (range) => {
  expect(() => localPorts(range)).toThrow(/^LOCAL_PORTS must be a range/);
});

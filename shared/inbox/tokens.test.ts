import { expect, test } from 'vitest';
import { createTokenSource } from './tokens.js';

test('requests that took their token before a renewal ended share it, and a later one gets its own', async () => {
  let renewals = 0;
  let finish = () => undefined;
  const tokens = createTokenSource({
    getToken: ({ renew }) =>
      renew
        ? new Promise((resolve) => {
            finish = () => resolve(`renewed ${++renewals}`);
          })
        : 'refused',
  });
  const [[, first], [, slow]] = [await tokens(), await tokens()];
  const renewal = first();
  const [, meanwhile] = await tokens();
  const joined = meanwhile();
  finish();
  expect([await renewal, await joined, await slow()]).toEqual(Array(3).fill('renewed 1'));

  const [, later] = await tokens();
  const next = later();
  finish();
  expect(await next).toBe('renewed 2');
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LIMITS } from '../contract/constants.js';
import { mask } from './mask.js';

it('masks any labelled secret, however it is written, and nothing around it', () => {
  const label = fc.constantFrom('password', 'PWD', 'access_token', 'appSecret', 'media_id', '操作密码', '密钥');
  const form = fc.constantFrom(
    (key, value) => `${key}=${value}`,
    (key, value) => `${key}: ${value}`,
    (key, value) => `${key}：${value}`,
    (key, value) => JSON.stringify({ [key]: value, n: 1 }),
    (key, value) => JSON.stringify(JSON.stringify({ [key]: value })),
    (key, value) => JSON.stringify(JSON.stringify(JSON.stringify({ [key]: value }))),
    (key, value) => `<${key}>${value}</${key}>`,
    (key, value) => `<${key}><![CDATA[${value}]]></${key}>`,
  );
  const secret = fc.stringMatching(/^[A-Za-z0-9_+/@#-]{2,60}[0-9]$/);
  const around = fc.constantFrom('', ' and so on ', '回调失败', '，', '\n');
  fc.assert(
    fc.property(label, form, secret, around, around, (key, write, value, before, after) => {
      expect(mask(before + write(key, value) + after)).toBe(before + write(key, '***') + after);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('leaves prose and numbers alone', () => {
  const word = fc.oneof(
    fc.constantFrom('token expired', 'wrong password', '密码错误', '密钥已轮换', 'order', '订单', '卡'),
    fc.stringMatching(/^8986[0-9]{15,16}$/),
    fc.stringMatching(/^2027[0-9]{8,20}$/),
  );
  fc.assert(
    fc.property(fc.array(word), fc.constantFrom(', ', '，', '. '), (words, comma) => {
      expect(mask(words.join(comma))).toBe(words.join(comma));
    }),
    { seed: 2, numRuns: 500 },
  );
});

// A quadratic pattern would take minutes over these, and so run into the test's time-out.
it('gets through the largest event made of any few pieces, and still masks what follows', () => {
  const pieces = fc.constantFrom(
    ...['a', '1', ' ', '.', '-', '\\', '"', '<', '>', '[', '/', ':', '=', '&', '中', '\n', 'eyJ', 'a://', 'www.'],
    ...['@', 'A', '{"', ' -p', 'mysql ', 'a:', '%', '!', '/a', 'token"'],
    ...['token=[', '?', "('token', ", '账号密码：', 'a_', '1.'],
    ...['aB', 'a_key=', 'Ab1', '+', '~', 'sk_'],
    ...['\\u5bc6', '%E5%AF%86', '%22', 'ｐ'],
    ...['token', 'token=', 'token ', '密码', '密码是', '<Token>', '<![CDATA[', 'Bearer ', 'Basic ', 'cookie:', '护照'],
  );
  fc.assert(
    fc.property(pieces, fc.array(pieces, { minLength: 1, maxLength: 3 }), (head, unit) => {
      const hostile = head + unit.join('').repeat(LIMITS.eventBytes / unit.join('').length);
      expect(mask(`${hostile} pwd=hunter2`)).not.toContain('hunter2');
    }),
    { seed: 3, numRuns: 60 },
  );
});

import { describe, expect, it } from 'vitest';
import { mask } from './mask.js';

const JWT = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmF0dXJlLXg_';

// What stands between « and » must become ***, and all the rest must stay.
const MASKED = [
  'password=«hunter2»',
  'login failed, Password: «letmein», try again',
  'user=ops&pwd=«p@ss,w0rd&!»&lang=en',
  'Server=db;Password=«abc»;Database=shop',
  'DB_PASSWORD = "«two words»" was refused',
  "{'passwd': '«it\\'s»', 'n': 1}",
  'The password is «swordfish».',
  'password was reset to «Xy12ab» today',
  'run with --password «s3cr3t!x» once',
  '操作密码：«888888»，请勿泄露',
  '密码是«abcdef»请尽快修改',
  '初始密码«Abc@1234»登录失败',
  '密码已重置为 «654321»。',
  '密码＝“«芝麻 开门»”已失效',
  '密码：«芝麻开门»，勿外传',
  '支付密码（6位）：«１２３４５６»',
  '【密码】：«abc123»',
  '获取access_token=«AT-123»失败',
  'invalid token «9f8e7d6c5b» for shop 7',
  'corpsecret：«abcDEF»；密钥为«k-1234»',
  'X-Api-Key: «k123»\nAccept: text/plain',
  'Authorization: Bearer «abc»',
  'Authorization: Basic «dXNlcjpwYXNz»',
  'sent Bearer «mF_9.B5f-4.1JqM».',
  '使用Basic «dXNlcjpwYXNz»认证',
  'Cookie: «sid=1; theme=dark» was sent',
  `令牌«${JWT}»已过期`,
  `got «${JWT}».`,
  'key «sk_live_4eC39HqLyjWDarjt» leaked',
  '«-----BEGIN RSA PRIVATE KEY-----\nMIIEow+/=\n-----END RSA PRIVATE KEY-----» is bad',
  '{"errcode":0,"access_token":"«a\\"b»","expires_in":7200}',
  '{"password":«123456»,"ok":true}',
  '{"media_id":[«"m1","m2"»],"n":2}',
  '{"body":"{\\"secret\\":\\"«a\\\\\\"b»\\",\\"n\\":1}"}',
  '{"token": "«never closed»',
  '<xml><MediaId><![CDATA[«m<1>»]]></MediaId><AgentID>1</AgentID><Token>«abc»</Token></xml>',
  '<Encrypt>\n  <![CDATA[«RypEvHKD8QQ»]]></Encrypt>',
  '\\u003cMediaId\\u003e\\u003c![CDATA[«m1»]]\\u003e\\u003c/MediaId\\u003e',
  '附件«1G6nrLmr5EC3MMb_-zK1dDdzmd0p7cNliYu9V5w7o8K0»已过期',
  'media_id «3a8Kx_92» expired',
  'see «https://oss.example.com/a.pdf?Expires=1&Signature=x%3D».',
  '详见«https://example.com/x»请处理',
  '下载«https://example.com/合同/扫描件2.pdf?e=1»，谢谢',
  '(«postgres://ops:pw@db:5432/shop»)',
  '«wxwork://message/?id=1» or «mailto:ops@example.com» or «www.example.com»',
  'at «bucket.oss.example.com/a/b.png» now',
  '{"url":"«https:\\/\\/example.com\\/a?b=1\\u0026c=2»","n":1}',
  '<PicUrl><![CDATA[«http://example.com/p»]]></PicUrl>',
  'redirect=«https%3A%2F%2Fexample.com%2Fa»',
  '客户«11010519491231002X»实名失败',
  'holder «110101199003074514» ok',
  '«110105 19491231 002X»',
  '身份证号：«110101199003071234»，不匹配',
  '身份证«110105491231002»已过期',
  '护照号码为«E12345678»。',
  'Passport No. «C01X00T47» expired',
  '{"id_card":"«A123456(7)»","idNumber":«12345678»}',
  '{"note":"name\\n«11010519491231002X»\\nID«110101199003074514»"}',
  '客户«110105194912310021»实名失败',
  '儿童«440305202001021248»',
  'client_secret_key=«abc» tokenString: «abc» pass: «abc123»',
  'password=«correct»&key=«0123456789abcdef0123456789abcdef»',
  '操作密码 «8888»',
  '<input name="password" value="«abc»">',
  '{"name":"token","value":"«abc»"}',
  'Authorization: «Digest username="a", response="6629fae4"»\nHost: x',
  'GET «10.0.0.2:8080/api?k=1» failed',
  'SSN «078-05-1120»',
  'files at «files.example.hk/contract.pdf?e=1»',
  'at the border «110101199003074514»',
  '{"n":"\\u003e«110101199003074514»"}',
  'note%22%3A%22«110101199003074514»%22',
  'passport%22%3A%22«E12345678»%22',
];

const KEPT = [
  'token expired',
  'The access token is invalid or has expired.',
  'failed to refresh token: connection refused',
  'Invalid password: must be at least 8 characters',
  'The password is incorrect.',
  'password is too short',
  'Password reset requested by the secretary: approved',
  'secret rotation finished; max_tokens=500, token_type=jwt',
  'invalid access_token 40014',
  'Bearer token missing; the bearer of bad news; Basic plan; Basic 10GB',
  '{"token":null,"password":""}',
  'token=null, config_key=wecom_approval_template_refund, 10.0.0.0/8',
  '密码错误',
  '密码错误3次，账号已锁定',
  '密码：错误',
  '密码为空',
  'token已过期，请重新获取',
  '获取 access_token：请求超时',
  '令牌 2027-01-02 到期，密钥 30 天后轮换',
  '身份证照片模糊，护照 2027-01-02 到期',
  'not a valid number: 12345678',
  '订单 202701021234567890 已支付',
  '440305202701021235',
  '订单号：110101199003074514',
  'outTradeNo=110101199003074514',
  '{"note":"\\u5bc6\\u7801\\u9519\\u8bef"} %E5%AF%86%E7%A0%81 ＡＢＣ',
  'ICCID 89860123456789012345, 8986001234567890123F',
  'ORD-20270102-000123 550e8400-e29b-41d4-a716-446655440000',
  'ops@example.com, and/or 10:30, v1.2/3',
  'AbstractSingletonProxyFactoryBeanForOAuth2Clients',
  "O'Brien & <b>Co</b> {{x}} $& ?",
];

describe('mask', () => {
  it.each(MASKED)('masks %s', (marked) => {
    expect(mask(marked.replace(/[«»]/g, ''))).toBe(marked.replace(/«[^»]*»/g, '***'));
  });

  it.each([
    ['{"note":"\\u5bc6\\u7801\\uff1aabc123"}', '{"note":"密码：***"}'],
    ['{"note":"\\\\u8eab\\\\u4efd\\\\u8bc1110101199003074514"}', '{"note":"身份证***"}'],
    ['%E5%AF%86%E7%A0%81%3Dabc123', '密码%3D***'],
    ['ｐａｓｓｗｏｒｄ：abc123', 'password：***'],
  ])('spells out %s to mask it', (text, masked) => {
    expect(mask(text)).toBe(masked);
  });

  it.each(KEPT)('keeps %s', (text) => {
    expect(mask(text)).toBe(text);
  });

  it.each([
    ...'password passwd passphrase passcode pass pwd secret token media_id authorization credential cookie'.split(' '),
    ...'signature sign api_key EncodingAESKey session_id suite_ticket Encrypt echostr new_password2'.split(' '),
    ...'id_card idNo identity_document national_id resident_id citizen_id passport ssn cert_no'.split(' '),
    ...'密码 密碼 口令 验证码 令牌 密钥 密鑰 秘钥 私钥 访问凭证 素材ID 媒体文件id'.split(' '),
    ...'身份证 證件號碼 护照 通行证 驾驶证 驾照 居住证 军官证 台胞证 回乡证 社保卡号'.split(' '),
    'social security number',
    "driver's license",
  ])('knows the label %s', (label) => {
    expect(mask(`${label}=12345678`)).toBe(`${label}=***`);
  });
});

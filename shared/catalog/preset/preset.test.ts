import { expect, it } from 'vitest';
import { buildCatalog } from '../catalog.js';
import { preview } from '../index.js';
import { createInterpreter } from '../interpret.js';

const catalog = buildCatalog();
const interpret = createInterpreter(catalog);
const renderIn = (locale) => (type, data) => preview({ event_id: 'e', type, data }, { locale }).notification;
const [zh, en] = [renderIn('zh-CN'), renderIn('en')];

const data = {
  ...{ approval_id: 'ap', refund_id: 'rf', recharge_id: 'rc', asset_id: 'as', integration_log_id: 'lg' },
  ...{ applicant_id: 1, shop_id: 2, customer_id: 3, funds_executed: true, asset_type: 'card', config_key: 'wecom.key' },
  ...{ subject: 'S', reason: 'R', package_name: 'P', shop_name: '南山店', title: 'T', message: 'M', order_no: 'N-1' },
  ...{ amount_fen: 990, balance_fen: -1250, threshold_fen: 10000, count: 3, iccid: '89860123456789012345' },
  expires_at: '2027-02-01T16:30:00Z',
};

const OPERATORS = { roles: ['super_admin', 'ops'] };
const EXPECTED = {
  'wecom.approval.approved': ['approval info wecom_approval_detail ap', { accounts: ['1'] }, 'S'],
  'wecom.approval.rejected': ['approval warning wecom_approval_detail ap', { accounts: ['1'] }, 'R'],
  'wecom.approval.revoked': ['approval warning wecom_approval_detail ap', { accounts: ['1'], roles: ['finance'] }, 'S'],
  'refund.approved': ['approval info refund_detail rf', { accounts: ['1'] }, '9.90'],
  'refund.rejected': ['approval warning refund_detail rf', { accounts: ['1'] }, '9.90'],
  'agent_recharge.approved': ['approval info agent_recharge_detail rc', { accounts: ['1'] }, '9.90'],
  'agent_recharge.rejected': ['approval warning agent_recharge_detail rc', { accounts: ['1'] }, '9.90'],
  'package.expiring': ['expiry warning card_detail as', { shops: ['2'] }, '2027-02-02 00:30'],
  'asset.expiring': ['expiry warning expiring_asset_list 2', { shops: ['2'] }, ' 3 '],
  'wallet.low_balance': ['system warning shop_funds_overview 2', { shops: ['2'] }, '-12.50'],
  'card_sync.failed': ['sync error audit_integration lg', OPERATORS, data.iccid],
  'wecom.config.invalid': ['system critical system_config wecom.key', OPERATORS, 'wecom.key'],
  'system.alert': ['system warning audit_integration lg', OPERATORS, 'M'],
  'system.announcement': ['system info', { everyone: 'accounts' }, 'M'],
  'customer.refund.approved': ['approval info refund_detail rf', { customers: ['3'] }, '9.90'],
  'customer.refund.rejected': ['approval warning refund_detail rf', { customers: ['3'] }, '9.90'],
  'customer.package.expiring': ['expiry warning card_detail as', { customers: ['3'] }, '“P”'],
  'customer.asset.expiring': ['expiry warning card_detail as', { customers: ['3'] }, '2027-02-02'],
  'customer.order.expiring': ['expiry info', { customers: ['3'] }, 'N-1'],
};

it('has these types and no others', () => {
  expect([...catalog.entries.keys()].sort()).toEqual(Object.keys(EXPECTED).sort());
});

it.each(Object.entries(EXPECTED))('renders %s in both languages', (type, [summary, audience, fact]) => {
  for (const draft of [zh(type, data), en(type, data)]) {
    const { category, severity, ref_type, ref_id, ref_key } = draft;
    expect([category, severity, ref_type, ref_id, ref_key].filter(Boolean).join(' ')).toBe(summary);
    expect(draft).toMatchObject({ accounts: [], customers: [], roles: [], shops: [], ...audience });
    expect(draft.body).toContain(fact);
  }
  expect(en(type, data).title).toMatch(/^[ -~]+$/);
});

it.each([
  ['110105200812250017  ', '110105200812250017'],
  ['SO#110105200812250017', 'SO#110105200812250017'],
  ['110105200812250017/1', '110105200812250017/1'],
  ['SO:110105200812250017', 'SO:110105200812250017'],
  ['SO 110105200812250017', 'SO 110105200812250017'],
  ['(北京)110105 20081225 0017', '(北京)110105 20081225 0017'],
  ['SO.110105200812250017/1', 'SO.110105200812250017/1'],
  ['身份证 110105200812250017', '身份证 ***'],
  ['SO\u202e 7\0', 'SO 7'],
  ['example.com/reset', '***'],
  ['A sk_live_123456789012Zq8x', 'A ***'],
  ['订单ASIA270104123456', '订单ASIA270104123456'],
])('prints the order number %j as %s', (order_no, shown) => {
  expect(en('customer.order.expiring', { ...data, order_no }).body).toContain(`order ${shown} `);
});

it.each([
  '110105200812250017',
  `No_${'Kp4vXw82q'.repeat(4)}`,
  'corp_secret',
  'SSN20270102001',
  'api.example.com',
  'ASIA20270104000123',
  'ASIA270104123456',
  'ASIAPACIFIC20270104',
  'AKID000000040001',
  'qa_test_202701040001',
])('prints the identifier %s as it is, in every type', (id) => {
  const names = Object.keys(data).filter((name) => /_(?:id|no|key)$|^iccid$/.test(name));
  const withIds = (value) => ({
    ...data,
    ...Object.fromEntries(names.map((name) => [name, value])),
    reason: 'pwd=a',
  });
  for (const type of Object.keys(EXPECTED)) {
    for (const locale of ['zh-CN', 'en']) {
      const bodyWith = (value) => interpret(type, withIds(value)).text(locale).body;
      expect(bodyWith(id)).toBe(bodyWith('ID-1').replaceAll('ID-1', id));
    }
  }
});

it.each([
  ['https://example.com/o?k=1', '***'],
  ['www.example.com', '***'],
  ['A1 pwd=Kp4vXw82q', 'A1 pwd=***'],
  ['backup -pKp4vXw82q', 'backup -p***'],
  [`sk_live_${'Kp4vXw82q'.repeat(2)}`, '***'],
  ['Kp4vXw82q'.repeat(5), '***'],
  ['订单 2027/01 #7', '订单 2027/01 #7'],
  ['8986 '.repeat(30), '8986 '.repeat(30).trim()],
])('masks %s as free text when it is sent as an order number or an ICCID', (sent, stored) => {
  expect(en('customer.order.expiring', { ...data, order_no: sent }).body).toContain(`order ${stored} expires`);
  expect(en('card_sync.failed', { ...data, iccid: sent }).body).toContain(`ICCID ${stored} could`);
});

it('follows the data where a rule depends on it', () => {
  expect(zh('wecom.approval.revoked', { ...data, funds_executed: 0 }).roles).toEqual([]);
  expect(zh('package.expiring', { ...data, asset_type: 'device' }).ref_type).toBe('device_detail');
  expect(zh('wecom.config.invalid', data)).toMatchObject({ ref_id: null, ref_key: 'wecom.key' });
  expect(zh('system.alert', { ...data, account_ids: [9, '9'], severity: 'critical' })).toMatchObject({
    accounts: ['9'],
    roles: [],
    severity: 'critical',
  });
});

it('threads and lets people mute the types that recur', () => {
  const drafts = Object.keys(EXPECTED).map((type) => ({ type, ...zh(type, data) }));
  expect(Object.fromEntries(drafts.filter(({ thread }) => thread).map(({ type, thread }) => [type, thread]))).toEqual({
    'package.expiring': '2',
    'asset.expiring': '2',
    'wallet.low_balance': '2',
    'card_sync.failed': 'all',
    'wecom.config.invalid': 'wecom.key',
    'customer.package.expiring': 'card:as',
    'customer.asset.expiring': 'card:as',
  });
  const recurs = ({ type }) => /expiring|low_balance|card_sync/.test(type);
  expect(drafts.filter((draft) => draft.can_mute)).toEqual(drafts.filter(recurs));
});

it('leaves out the words for an absent reason', () => {
  expect(zh('refund.rejected', data).body).toBe('您的 9.90 元退款申请未通过审核。原因：R');
  expect(zh('refund.rejected', { ...data, reason: '' }).body).toBe('您的 9.90 元退款申请未通过审核。');
  expect(en('refund.rejected', { ...data, reason: ' ' }).body).toBe('Your refund request for CNY 9.90 was rejected.');
});

it('shows each category for as long as it should', () => {
  const daysShown = (draft) => Math.round((Date.parse(draft.expires_at) - Date.now()) / 86_400_000);
  expect(zh('refund.approved', data).expires_at).toBeNull();
  expect(zh('package.expiring', data).expires_at).toBe('2027-02-01T16:30:00.000Z');
  expect(zh('system.alert', data).expires_at).toBe('2027-02-01T16:30:00.000Z');
  expect(daysShown(zh('wallet.low_balance', data))).toBe(30);
  expect(daysShown(zh('card_sync.failed', data))).toBe(30);
});

import { type EntryTarget, entry, field, type Recipients, type Text } from '../authoring.js';

const operators = (): Recipients => ({ roles: ['super_admin', 'ops'] });

const integrationLog = (data: { integration_log_id: string | undefined }): EntryTarget | undefined =>
  data.integration_log_id === undefined ? undefined : { type: 'audit_integration', id: data.integration_log_id };

const asWritten = (data: { title: string; message: string }): Text => ({ title: data.title, body: data.message });

/** What concerns the running of a shop or of the platform: the `sync` and `system` categories. */
export const OPERATIONS_ENTRIES = {
  'wallet.low_balance': entry({
    category: 'system',
    severity: 'warning',
    label: { 'zh-CN': '钱包余额不足', en: 'Low wallet balance' },
    data: { shop_id: field.targetId(), shop_name: field.text(), balance_fen: field.fen(), threshold_fen: field.fen() },
    recipients: (data) => ({ shops: [data.shop_id] }),
    target: (data) => ({ type: 'shop_funds_overview', id: data.shop_id }),
    thread: (data) => data.shop_id,
    canMute: true,
    text: {
      'zh-CN': (data, { yuan }) => ({
        title: '钱包余额不足',
        body: `“${data.shop_name}”的钱包余额为 ${yuan(data.balance_fen)} 元，已触及 ${yuan(data.threshold_fen)} 元的预警线，请及时充值。`,
      }),
      en: (data, { yuan }) => ({
        title: 'Low wallet balance',
        body: `The wallet of “${data.shop_name}” is down to CNY ${yuan(data.balance_fen)} (alert threshold CNY ${yuan(data.threshold_fen)}). Please top it up.`,
      }),
    },
  }),
  'card_sync.failed': entry({
    category: 'sync',
    severity: 'error',
    label: { 'zh-CN': '卡同步失败', en: 'Card sync failed' },
    data: { integration_log_id: field.targetId(), iccid: field.reference(), reason: field.text() },
    recipients: operators,
    target: integrationLog,
    thread: () => 'all',
    canMute: true,
    text: {
      'zh-CN': (data) => ({ title: '卡同步失败', body: `ICCID 为 ${data.iccid} 的卡同步失败。原因：${data.reason}` }),
      en: (data) => ({
        title: 'Card sync failed',
        body: `The card with ICCID ${data.iccid} could not be synced. Reason: ${data.reason}`,
      }),
    },
  }),
  'wecom.config.invalid': entry({
    category: 'system',
    severity: 'critical',
    label: { 'zh-CN': '企微配置异常', en: 'Invalid WeCom setting' },
    data: { config_key: field.targetId(), reason: field.text() },
    recipients: operators,
    target: (data) => ({ type: 'system_config', key: data.config_key }),
    thread: (data) => data.config_key,
    text: {
      'zh-CN': (data) => ({
        title: '企业微信配置异常',
        body: `配置项“${data.config_key}”无效，请尽快检查。原因：${data.reason}`,
      }),
      en: (data) => ({
        title: 'Invalid WeCom setting',
        body: `The setting “${data.config_key}” needs fixing. Reason: ${data.reason}`,
      }),
    },
  }),
  'system.alert': entry({
    category: 'system',
    severity: 'warning',
    label: { 'zh-CN': '系统告警', en: 'System alert' },
    data: {
      title: field.text(),
      message: field.text(),
      severity: field.oneOf(['info', 'warning', 'error', 'critical']).optional(),
      expires_at: field.time().optional(),
      account_ids: field.ids().optional(),
      roles: field.roles().optional(),
      integration_log_id: field.targetId().optional(),
    },
    recipients: ({ account_ids, roles }) =>
      account_ids?.length || roles?.length ? { accounts: account_ids, roles } : operators(),
    target: integrationLog,
    severityOf: (data) => data.severity,
    audited: true,
    text: { 'zh-CN': asWritten, en: asWritten },
  }),
  'system.announcement': entry({
    category: 'system',
    severity: 'info',
    label: { 'zh-CN': '系统公告', en: 'Announcement' },
    data: { title: field.text(), message: field.text(), expires_at: field.time().optional() },
    recipients: () => ({ everyone: 'accounts' }),
    text: { 'zh-CN': asWritten, en: asWritten },
  }),
};

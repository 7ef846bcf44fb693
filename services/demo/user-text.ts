import type { Language } from './cast.js';

const en = {
  shop: 'Harbour Shop',
  subject: 'Third-quarter SIM purchase',
  package: '10 GB monthly',
  reason: 'the carrier timed out',
  outage: { title: 'The carrier is unreachable', message: 'Card syncs are failing. Call the carrier’s support line.' },
  announcement: { title: 'Maintenance tonight', message: 'The back office is closed from 22:00 to 23:00.' },
  welcome: { title: 'Welcome to Belfry', message: 'This sample goes to the finance and ops roles.' },
};

/** The free text of the demo's events, which a real service's users would have typed. */
export type UserText = typeof en;

/** That text in each language. */
export const USER_TEXT: Record<Language, UserText> = {
  en,
  'zh-CN': {
    shop: '南山店',
    subject: '第三季度物联网卡采购',
    package: '10 GB 月包',
    reason: '运营商接口超时',
    outage: { title: '运营商接口无法连接', message: '卡同步持续失败，请联系运营商技术支持。' },
    announcement: { title: '今晚系统维护', message: '管理后台将于 22:00 至 23:00 暂停服务。' },
    welcome: { title: '欢迎使用 Belfry', message: '这条示例通知发给财务和运维角色。' },
  },
};

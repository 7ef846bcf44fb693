import type { Language } from '../cast.js';

const en = {
  name: 'Belfry demo',
  signedInAs: 'Signed in as',
  otherLanguage: '中文',
  people: { owner: 'Shop owner', finance: 'Finance', operator: 'Operator', customer: 'Customer' },
  actionsTitle: 'Do some business',
  actionsLead: 'Each button runs a real PostgreSQL transaction, with its notification event inside.',
  actions: {
    refund: 'Approve a refund',
    revoke: 'Revoke a paid approval',
    expire: 'Find an expiring package',
    spend: 'Pay from a low wallet',
    sync: 'Record a failed card sync',
    overdraw: 'Refund more than the wallet holds',
  },
  notifies: (people: string): string => `Notifies: ${people}`,
  rollsBack: 'Rolls back, and notifies nobody',
  happened: 'What just happened',
  stories: {
    start: 'Nothing yet. Press a button and watch the bell.',
    committed:
      'The business row and its event committed together. Belfry’s catalog chose the recipients and the words.',
    rolledBack:
      'The event was published, and then the transaction failed. It rolled back with the refund, so nobody hears of it.',
    opened: 'The click marked it read. Then Belfry asked this service whether you may see the record, and it said yes.',
    read: 'The click marked it read. This notification has no page to lead to.',
    revoked: 'Only this service’s permission changed. Open the same notification again: it now leads nowhere.',
    restored: 'The permission is back, so the same notification leads here again.',
    denied: 'This service said no, so the notification shows its text and leads nowhere. A link never grants access.',
    failed: 'The demo’s service did not answer. Is “belfry dev” still running?',
  },
  viewAs: (person: string): string => `View as ${person.toLowerCase()}`,
  records: {
    refund_detail: 'Refund',
    wecom_approval_detail: 'Approval',
    card_detail: 'Card',
    expiring_asset_list: 'Expiring assets of shop',
    shop_funds_overview: 'Wallet of shop',
    audit_integration: 'Integration log',
  },
  back: 'Back to notifications',
  amount: 'Amount',
  updated: 'Updated',
  revokeLead: 'Having a notification is not having permission. Take yours away, then open the notification again.',
  revoke: 'Revoke my permission',
  noAccess: 'You cannot see this record',
  noAccessLead: 'It does not exist, or you have no permission.',
  restore: 'Restore my permission',
  textLanguage: 'Notifications are written in the server’s language. For English, start it with LOCALE=en.',
};

/** Everything that the demo's page says. */
export type Words = typeof en;

const zh: Words = {
  name: 'Belfry 演示',
  signedInAs: '当前身份',
  otherLanguage: 'English',
  people: { owner: '店主', finance: '财务', operator: '运维', customer: '客户' },
  actionsTitle: '办理业务',
  actionsLead: '每个按钮都会执行一个真实的 PostgreSQL 事务，通知事件就写在这个事务里。',
  actions: {
    refund: '通过一笔退款',
    revoke: '撤销已付款的审批',
    expire: '发现套餐即将到期',
    spend: '用余额不足的钱包付款',
    sync: '记录一次卡同步失败',
    overdraw: '退款金额超过钱包余额',
  },
  notifies: (people) => `通知：${people}`,
  rollsBack: '事务回滚，不通知任何人',
  happened: '刚才发生了什么',
  stories: {
    start: '还没有操作。点一个按钮，留意右上角的铃铛。',
    committed: '业务数据和事件在同一个事务里提交。通知谁、怎么措辞，由 Belfry 的通知目录决定。',
    rolledBack: '事件已经发布，但事务随后失败。它和退款一起回滚，所以没有人收到通知。',
    opened: '点击后，通知先被标为已读；Belfry 再询问本服务你能否查看这条记录，答复是可以。',
    read: '点击后，通知被标为已读。这条通知没有可跳转的页面。',
    revoked: '只有本服务里的权限变了。再点一次同一条通知：它不会再跳转。',
    restored: '权限已恢复，同一条通知又能跳转到这里了。',
    denied: '本服务答复“不可以”，所以通知只显示正文，不跳转。链接不会带来权限。',
    failed: '演示服务没有响应。“belfry dev”还在运行吗？',
  },
  viewAs: (person) => `切换到${person}`,
  records: {
    refund_detail: '退款单',
    wecom_approval_detail: '审批单',
    card_detail: '物联网卡',
    expiring_asset_list: '临期资产 · 店铺',
    shop_funds_overview: '钱包 · 店铺',
    audit_integration: '集成日志',
  },
  back: '返回通知',
  amount: '金额',
  updated: '更新时间',
  revokeLead: '收到通知不等于拥有权限。收回你的权限，再点一次那条通知试试。',
  revoke: '收回我的权限',
  noAccess: '无法查看这条记录',
  noAccessLead: '记录不存在，或你没有权限。',
  restore: '恢复我的权限',
  textLanguage: '通知正文使用服务端的语言，由启动时的 LOCALE 决定。',
};

/** The page's words in each language. */
export const WORDS: Record<Language, Words> = { 'zh-CN': zh, en };

const en = {
  title: 'Notifications',
  withUnread: (name: string, count: string): string => `${name}, ${count} unread`,
  unreadCount: (count: number): string => `${count} unread`,
  close: 'Close',
  viewAll: 'View all notifications',
  all: 'All',
  category: 'Category',
  type: 'Type',
  severity: 'Severity',
  status: 'Status',
  info: 'Info',
  warning: 'Warning',
  error: 'Error',
  critical: 'Critical',
  unread: 'Unread',
  read: 'Read',
  markRead: 'Mark as read',
  markUnread: 'Mark as unread',
  readAll: (count: number): string => `Mark all read${inBrackets(count)}`,
  readAllIn: (category: string, count: number): string => `Mark ${category} read${inBrackets(count)}`,
  readThese: (count: number): string => `Mark these read${inBrackets(count)}`,
  readThread: (count: number): string => `Mark read${inBrackets(count)}`,
  readAllDone: (count: number): string => `${count} marked as read.`,
  readAllFailed: 'These could not be marked as read. Please try again.',
  undo: 'Undo',
  undone: (count: number): string => `${count} marked as unread.`,
  arrived: (count: number): string => `${count} new notification${count === 1 ? '' : 's'}`,
  threadCount: (count: number): string => `${count} notifications`,
  mute: 'Mute this type',
  muted: 'Muted: new ones will arrive as read.',
  preferences: 'Preferences',
  preferencesHint: 'A type that is switched off arrives as read. Critical notifications are never muted.',
  nothingToMute: 'No type can be muted',
  saving: 'Saving…',
  saveFailed: 'The change could not be saved.',
  loading: 'Loading…',
  opening: 'Opening…',
  empty: 'No notifications yet',
  emptyHint: 'New ones will appear here.',
  noMatch: 'No matching notifications',
  clearFilters: 'Clear filters',
  loadFailed: 'Notifications could not be loaded',
  stale: 'Not up to date: the last refresh failed.',
  signedOut: 'You are signed out. Sign in to see new notifications.',
  retry: 'Try again',
  unavailable: 'The related page is not available.',
  openFailed: 'The related page could not be opened.',
  newTab: 'Open in a new tab',
  justNow: 'just now',
  pages: 'Pages',
  previous: 'Previous page',
  next: 'Next page',
  goToPage: 'Go to page',
  pageOf: (page: number, count: number): string => `Page ${page} of ${count}`,
  total: (count: number): string => `${count} in total`,
};

/** Every word that the components show or announce. The names of categories and types come from the server. */
export type Messages = typeof en;

const zh: Messages = {
  title: '通知',
  withUnread: (name, count) => `${name}，${count} 条未读`,
  unreadCount: (count) => `${count} 条未读`,
  close: '关闭',
  viewAll: '查看全部通知',
  all: '全部',
  category: '类别',
  type: '类型',
  severity: '级别',
  status: '状态',
  info: '普通',
  warning: '警告',
  error: '错误',
  critical: '严重',
  unread: '未读',
  read: '已读',
  markRead: '标为已读',
  markUnread: '标为未读',
  readAll: (count) => `全部已读${inBrackets(count)}`,
  readAllIn: (category, count) => `${category}类全部已读${inBrackets(count)}`,
  readThese: (count) => `这些标为已读${inBrackets(count)}`,
  readThread: (count) => `标为已读${inBrackets(count)}`,
  readAllDone: (count) => `${count} 条已标为已读。`,
  readAllFailed: '未能标为已读，请重试。',
  undo: '撤销',
  undone: (count) => `${count} 条已标为未读。`,
  arrived: (count) => `${count} 条新通知`,
  threadCount: (count) => `共 ${count} 条`,
  mute: '此类通知免打扰',
  muted: '已免打扰：新通知将直接标为已读。',
  preferences: '通知设置',
  preferencesHint: '关闭的类型将直接标为已读。严重通知不受影响。',
  nothingToMute: '没有可免打扰的类型',
  saving: '保存中…',
  saveFailed: '未能保存。',
  loading: '加载中…',
  opening: '打开中…',
  empty: '暂无通知',
  emptyHint: '新的通知会显示在这里。',
  noMatch: '没有符合条件的通知',
  clearFilters: '清除筛选',
  loadFailed: '通知加载失败',
  stale: '刷新失败，内容可能不是最新的。',
  signedOut: '未登录，请登录后查看新通知。',
  retry: '重试',
  unavailable: '相关页面不可访问。',
  openFailed: '暂时无法打开相关页面。',
  newTab: '在新标签页打开',
  justNow: '刚刚',
  pages: '分页',
  previous: '上一页',
  next: '下一页',
  goToPage: '跳至页码',
  pageOf: (page, count) => `第 ${page} / ${count} 页`,
  total: (count) => `共 ${count} 条`,
};

function inBrackets(count: number): string {
  return count ? ` (${count})` : '';
}

/** The built-in words for a language: Chinese, or else English. */
export function builtInMessages(locale: string): Messages {
  if (/^zh\b/.test(locale)) return zh;
  if (/^en\b/.test(locale)) return en;
  // Times follow every language, with no help from the host.
  return { ...en, justNow: new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(0, 'second') };
}

/** A language tag as `Intl` takes it. `en_US` is read as `en-US`, and what is no tag at all as English. */
export function canonicalLocale(tag: string): string {
  try {
    return new Intl.Locale(tag.trim().replaceAll('_', '-')).toString();
  } catch {
    return 'en';
  }
}

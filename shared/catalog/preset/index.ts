// The built-in catalog, for a business that sells SIM cards and devices through shops. `builtIn: false` leaves it out.
import type { CategoryDefinition } from '../authoring.js';
import { APPROVAL_ENTRIES } from './approval.js';
import { EXPIRY_ENTRIES } from './expiry.js';
import { OPERATIONS_ENTRIES } from './operations.js';

const syncAndSystem = { 'zh-CN': '同步/系统', en: 'Sync/System' };

const categories = {
  approval: {
    label: { 'zh-CN': '审批', en: 'Approval' },
    icon: 'clipboard',
    customers: true,
    expiresAt: 'ignored',
    keptDays: 365,
  },
  expiry: {
    label: { 'zh-CN': '临期', en: 'Expiry' },
    icon: 'clock',
    customers: true,
    expiresAt: 'required',
    keptDays: 180,
    keptWhileShown: true,
  },
  sync: {
    label: { 'zh-CN': '同步', en: 'Sync' },
    icon: 'refresh',
    tab: syncAndSystem,
    expiresAt: 'ignored',
    shownDays: 30,
    keptDays: 180,
  },
  system: {
    label: { 'zh-CN': '系统', en: 'System' },
    icon: 'info',
    tab: syncAndSystem,
    shownDays: 30,
    keptDays: 365,
  },
} satisfies Record<string, CategoryDefinition>;

const targetTypes = [
  'refund_detail',
  'agent_recharge_detail',
  'wecom_approval_detail',
  'card_detail',
  'device_detail',
  'expiring_asset_list',
  'shop_funds_overview',
  'audit_integration',
  'system_config',
] as const;

/** The built-in categories, target types and entries. */
export const PRESET = {
  categories,
  targetTypes,
  entries: { ...APPROVAL_ENTRIES, ...EXPIRY_ENTRIES, ...OPERATIONS_ENTRIES },
};

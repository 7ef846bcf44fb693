import type { BelfryEvent } from 'belfry/producer';
import { PEOPLE, SAMPLE_REFUND_ID, SHOP_ID } from './cast.js';
import { initialDirectory } from './directory.js';
import { USER_TEXT } from './user-text.js';

/** An approved refund that leads to a record of the demo. */
export const SAMPLE_REFUND = {
  type: 'refund.approved',
  data: { refund_id: SAMPLE_REFUND_ID, amount_fen: 1250, applicant_id: PEOPLE.owner.id },
} as const;

/** The demo's directory and a few notifications. `belfry dev` publishes them in a new data folder. */
export function sampleEvents(locale: string): BelfryEvent[] {
  const { shop, welcome } = USER_TEXT[locale.startsWith('zh') ? 'zh-CN' : 'en'];
  const expires_at = new Date(Date.now() + 30 * 86_400_000);
  const wallet = { shop_id: SHOP_ID, shop_name: shop, balance_fen: 1250, threshold_fen: 10_000 };
  const customerRefund = { customer_id: PEOPLE.customer.id, refund_id: '1002', amount_fen: 3900 };
  return [
    ...initialDirectory(),
    { event_id: 'sample-refund', ...SAMPLE_REFUND },
    { event_id: 'sample-wallet', type: 'wallet.low_balance', data: wallet },
    { event_id: 'sample-assets', type: 'asset.expiring', data: { shop_id: SHOP_ID, count: 12, expires_at } },
    {
      event_id: 'sample-welcome',
      type: 'system.alert',
      data: { ...welcome, severity: 'info', roles: ['finance', 'ops'] },
    },
    { event_id: 'sample-customer-refund', type: 'customer.refund.approved', data: customerRefund },
  ];
}

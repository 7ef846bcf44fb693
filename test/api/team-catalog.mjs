import { builtIn, defineCatalog, entry } from 'belfry/catalog';

export default defineCatalog({
  categories: {
    invoice: { label: { en: 'Invoices', de: 'Rechnungen' }, keptDays: 30, customers: true },
    offer: { label: { en: 'Offers' }, keptDays: 30, customers: true },
  },
  targetTypes: ['invoice_detail'],
  entries: {
    'offer.made': entry({ ...builtIn['customer.refund.approved'], category: 'offer', listedFor: 'customers' }),
    'invoice.refunded': entry({
      ...builtIn['refund.approved'],
      category: 'invoice',
      label: { 'zh-CN': '发票已退款', en: 'Invoice refunded' },
      canMute: true,
      listedFor: undefined,
    }),
  },
});

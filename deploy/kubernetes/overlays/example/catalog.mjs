import { defineCatalog, entry, field } from 'belfry/catalog';

export default defineCatalog({
  entries: {
    'order.shipped': entry({
      category: 'system',
      severity: 'info',
      label: { 'zh-CN': '订单已发货', en: 'Order shipped' },
      data: { order_no: field.text(), owner_id: field.id() },
      recipients: (data) => ({ accounts: [data.owner_id] }),
      text: {
        'zh-CN': (data) => ({ title: '订单已发货', body: `订单 ${data.order_no} 已发货。` }),
        en: (data) => ({ title: 'Order shipped', body: `Order ${data.order_no} is on its way.` }),
      },
    }),
  },
});

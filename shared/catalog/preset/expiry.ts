import { type Data, type Entry, type EntryTarget, entry, field, type Recipients } from '../authoring.js';

const asset = { asset_type: field.oneOf(['card', 'device']), asset_id: field.targetId(), expires_at: field.time() };
const assetPackage = { package_name: field.text(), ...asset };

const ASSET_NAMES = { card: '卡', device: '设备' } as const;

const assetPage = {
  target: (data: Data<typeof asset>): EntryTarget => ({ type: `${data.asset_type}_detail`, id: data.asset_id }),
  targetTypes: ['card_detail', 'device_detail'],
};
const shop = (data: { shop_id: string }): Recipients => ({ shops: [data.shop_id] });
const customer = (data: { customer_id: string }): Recipients => ({ customers: [data.customer_id] });

const byShop = (data: { shop_id: string }): string => data.shop_id;
// A card and a device may have the same id. The longest ids are shortened to fit a thread's key.
const byAsset = (data: Data<typeof asset>): string => `${data.asset_type}:${data.asset_id.slice(-120)}`;

const packageText: Entry<typeof assetPackage>['text'] = {
  'zh-CN': (data, { time }) => ({
    title: '套餐即将到期',
    body: `${ASSET_NAMES[data.asset_type]} ${data.asset_id} 的套餐“${data.package_name}”将于 ${time(data.expires_at)} 到期，请及时续费。`,
  }),
  en: (data, { time }) => ({
    title: 'Package expiring soon',
    body: `The package “${data.package_name}” on ${data.asset_type} ${data.asset_id} expires on ${time(data.expires_at)}. Renew it to stay connected.`,
  }),
};

/** Packages, assets and orders that are about to expire. */
export const EXPIRY_ENTRIES = {
  'package.expiring': entry({
    category: 'expiry',
    severity: 'warning',
    label: { 'zh-CN': '套餐即将到期', en: 'Package expiring' },
    listedFor: 'accounts',
    data: { shop_id: field.id(), ...assetPackage },
    recipients: shop,
    ...assetPage,
    thread: byShop,
    canMute: true,
    text: packageText,
  }),
  'asset.expiring': entry({
    category: 'expiry',
    severity: 'warning',
    label: { 'zh-CN': '资产即将到期', en: 'Assets expiring' },
    listedFor: 'accounts',
    data: { shop_id: field.targetId(), count: field.count(), expires_at: field.time() },
    recipients: shop,
    target: (data) => ({ type: 'expiring_asset_list', id: data.shop_id }),
    thread: byShop,
    canMute: true,
    text: {
      'zh-CN': (data, { time }) => ({
        title: `${data.count} 项资产即将到期`,
        body: `店铺有 ${data.count} 项资产将在 ${time(data.expires_at)} 前到期，请及时续费。`,
      }),
      en: (data, { time }) => {
        const assets = data.count === 1 ? '1 asset' : `${data.count} assets`;
        return {
          title: `${assets} expiring soon`,
          body: `Your shop has ${assets} expiring by ${time(data.expires_at)}. Renew to stay connected.`,
        };
      },
    },
  }),
  'customer.package.expiring': entry({
    category: 'expiry',
    severity: 'warning',
    label: { 'zh-CN': '客户套餐即将到期', en: 'Customer package expiring' },
    listedFor: 'customers',
    data: { customer_id: field.id(), ...assetPackage },
    recipients: customer,
    ...assetPage,
    thread: byAsset,
    canMute: true,
    text: packageText,
  }),
  'customer.asset.expiring': entry({
    category: 'expiry',
    severity: 'warning',
    label: { 'zh-CN': '客户资产即将到期', en: 'Customer asset expiring' },
    listedFor: 'customers',
    data: { customer_id: field.id(), ...asset },
    recipients: customer,
    ...assetPage,
    thread: byAsset,
    canMute: true,
    text: {
      'zh-CN': (data, { time }) => ({
        title: `您的${ASSET_NAMES[data.asset_type]}即将到期`,
        body: `您的${ASSET_NAMES[data.asset_type]} ${data.asset_id} 将于 ${time(data.expires_at)} 到期，请及时续费。`,
      }),
      en: (data, { time }) => ({
        title: `Your ${data.asset_type} expires soon`,
        body: `Your ${data.asset_type} ${data.asset_id} expires on ${time(data.expires_at)}. Renew it to stay connected.`,
      }),
    },
  }),
  'customer.order.expiring': entry({
    category: 'expiry',
    severity: 'info',
    label: { 'zh-CN': '客户订单即将到期', en: 'Customer order expiring' },
    listedFor: 'customers',
    data: { customer_id: field.id(), order_no: field.reference(), expires_at: field.time() },
    recipients: customer,
    canMute: true,
    text: {
      'zh-CN': (data, { time }) => ({
        title: '订单即将到期',
        body: `您的订单 ${data.order_no} 将于 ${time(data.expires_at)} 到期，请及时处理。`,
      }),
      en: (data, { time }) => ({
        title: 'Order expiring soon',
        body: `Your order ${data.order_no} expires on ${time(data.expires_at)}.`,
      }),
    },
  }),
};

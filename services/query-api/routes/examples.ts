import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { NotificationPage } from '../../../shared/contract/http.js';

/** A page of the list for the reference, with a type of this catalog. */
export function examplePage(catalog: Catalog): NotificationPage {
  const [type, { category }] = [...catalog.entries][0] ?? ['order.shipped', { category: 'order' }];
  const item = {
    id: '42',
    category,
    type,
    severity: 'info',
    title: 'The title',
    body: 'The body, in plain text.',
    ref_type: null,
    ref_id: null,
    ref_key: null,
    is_read: false,
    read_at: null,
    created_at: '2027-01-02T03:00:00.000Z',
  } as const;
  return {
    items: [item],
    total: 1,
    page: 1,
    page_size: 20,
    next_cursor: null,
    as_of: 'OPAQUE',
    unread: 1,
    unread_count: 1,
  };
}

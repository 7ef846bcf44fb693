// What every host's page does: it makes a store from what the test has put in `host`.
import { createInbox } from '/inbox.min.js';

/** Makes the store. Without `navigate`, the browser loads each route. */
export function createStore(navigate) {
  host.inbox = createInbox({
    baseUrl: host.apiUrl,
    family: host.family,
    getToken({ renew }) {
      if (renew && host.brokenRenewal) return host.brokenRenewal();
      if (renew) [host.token, host.renewals] = [host.renewedToken ?? host.token, host.renewals + 1];
      return host.token;
    },
    routes: { refund_detail: ({ target_id, tenant }) => `/refunds/${target_id}${tenant ? `?org=${tenant}` : ''}` },
    navigate,
    ...host.options,
  });
  return host.inbox;
}

/** A router for a single-page application. It calls `draw` with whether a record is on show, now and at each change. */
export function startRouter(draw) {
  const show = () => draw(location.pathname.startsWith('/refunds/'));
  history.scrollRestoration = 'manual';
  addEventListener('popstate', show);
  createStore((route) => {
    history.pushState(null, '', route);
    show();
    scrollTo(0, 0);
  });
  show();
}

// A React application that uses the components, for a server and a browser alike.
import { createInbox } from 'belfry/inbox';
import { BelfryBell, BelfryCenter, BelfryList, BelfryPreferences } from 'belfry/inbox/react';
import { createContext, createElement as h, StrictMode, useContext, useEffect, useRef, useState } from 'react';

const host = globalThis.host ?? {};
const Verb = createContext('');

function Approve() {
  const [presses, setPresses] = useState(0);
  useEffect(() => {
    host.mounted = (host.mounted ?? 0) + 1;
    return () => void host.mounted--;
  }, []);
  const onClick = () => setPresses(presses + 1);
  return h('button', { type: 'button', style: { height: 80 }, onClick }, `${useContext(Verb)} ${presses}`);
}

function App() {
  const [view, setView] = useState({ shows: 'center', verb: 'Approve', ...host.view });
  const [said, say] = useState('');
  const [inbox] = useState(() =>
    createInbox({ baseUrl: host.apiUrl ?? '', family: 'admin', getToken: () => host.token }),
  );
  const bell = useRef(null);
  host.setView = (change) => setView({ ...view, ...change });

  const listProps = {
    inbox,
    onOpen: ({ detail }) => say(`${detail.item.title} ${detail.outcome}`),
    renderItem: view.isPlain
      ? undefined
      : ({ title, severity, is_read }) => ({
          leading: severity === 'warning' && h('b', null, `${title} ${is_read ? 'seen' : 'new'}`),
          actions: h(Approve),
        }),
  };
  const panelProps = { ...listProps, query: view.query && { ...view.query }, onQuery: (e) => say(e.detail.search) };
  const panels = {
    center: h(BelfryCenter, { ...panelProps, className: 'wide' }),
    list: h(BelfryList, { ...panelProps, messages: { title: 'Post' } }),
    preferences: h(BelfryPreferences, { inbox, locale: 'zh' }),
  };
  return h(
    Verb.Provider,
    { value: view.verb },
    h('output', null, said),
    h('button', { type: 'button', onClick: () => bell.current.show() }, 'Show'),
    h(BelfryBell, { ...listProps, ref: bell, centerUrl: '/inbox', theme: 'dark' }),
    panels[view.shows],
  );
}

export default h(StrictMode, null, h(App));

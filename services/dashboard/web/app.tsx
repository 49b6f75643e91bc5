import type { VNode } from 'preact';
import { useAbout } from './data/hooks.js';
import { storedToken, switchToken } from './data/request.js';
import { MayControl } from './data/role.js';
import { useRoute, type Route } from './data/route.js';
import { NewSweep } from './new/new-sweep.js';
import { Loaded } from './parts/loaded.js';
import { NoSuchPage } from './parts/no-such-page.js';
import { SignIn } from './sign-in.js';
import { SweepPage } from './sweep/sweep-page.js';
import { SweepList } from './sweep-list.js';

function Page({ route }: { route: Route }): VNode {
  const [section, name, ...path] = route.path;

  if (section === undefined) return <SweepList />;
  if (section === 'new') return <NewSweep source={name} />;
  if (section !== 'sweeps' || name === undefined) return <NoSuchPage />;
  return <SweepPage key={name} name={name} route={{ ...route, path }} />;
}

export function App(): VNode {
  const about = useAbout();
  const route = useRoute();

  return (
    <>
      <header class="bar">
        <a class="brand" href="#/">
          Murmur
        </a>
        <span class="muted">{about.data?.version}</span>
        <span class="spacer" />
        {about.data?.role === 'reader' && <span class="tag">read-only</span>}
        {storedToken() !== null && <button onClick={() => switchToken(null)}>Forget token</button>}
      </header>
      <main>
        {about.error?.status === 401 ? (
          <SignIn />
        ) : (
          <Loaded feed={about}>
            {({ role }) => (
              <MayControl.Provider value={role === 'operator'}>
                <Page route={route} />
              </MayControl.Provider>
            )}
          </Loaded>
        )}
      </main>
    </>
  );
}

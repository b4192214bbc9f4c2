import { useQuery } from '@tanstack/react-query';
import { Link, Route, Switch } from 'wouter';
import { api, bodyOf, LOGIN_KEY } from './api.js';
import { Page } from './components/page.js';
import { Shell } from './components/shell.js';
import { Empty, Loaded } from './components/states.js';
import { Login } from './pages/login.js';
import { Overview } from './pages/overview.js';

export function App() {
  const login = useQuery({ queryKey: [LOGIN_KEY], queryFn: () => bodyOf(api.login.$get()) });
  if (!login.data) return <Loaded query={login}>{() => null}</Loaded>;
  const { authenticates, user } = login.data;
  if (authenticates && user === null) return <Login />;
  return (
    <Shell user={user}>
      <Switch>
        <Route path="/" component={Overview} />
        <Route>
          <Page title="No such page">
            <Empty title="Nothing is at this address">
              <Link href="/">Go to the overview</Link>
            </Empty>
          </Page>
        </Route>
      </Switch>
    </Shell>
  );
}

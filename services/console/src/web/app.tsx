import { Link, Route, Switch } from 'wouter';
import { useLogin } from './api.js';
import { Page } from './components/page.js';
import { Shell } from './components/shell.js';
import { Empty, Loaded } from './components/states.js';
import { Broker } from './pages/broker.js';
import { Brokers } from './pages/brokers.js';
import { DeadLetterTopic } from './pages/dead-letter-topic.js';
import { DeadLetters } from './pages/dead-letters.js';
import { Groups } from './pages/groups.js';
import { Login } from './pages/login.js';
import { Overview } from './pages/overview.js';
import { Reassignments } from './pages/reassignments.js';
import { Topic } from './pages/topic.js';
import { Topics } from './pages/topics.js';

export function App() {
  const login = useLogin();
  if (!login.data) return <Loaded query={login}>{() => null}</Loaded>;
  const { authenticates, user } = login.data;
  if (authenticates && user === null) return <Login />;
  return (
    <Shell key={user} user={user}>
      <Switch>
        <Route path="/" component={Overview} />
        <Route path="/brokers" component={Brokers} />
        <Route path="/brokers/:id">{({ id }) => <Broker key={id} id={id} />}</Route>
        <Route path="/topics" component={Topics} />
        <Route path="/topics/:name/:view?">
          {({ name, view }) => <Topic key={name} name={name} view={view} />}
        </Route>
        <Route path="/groups" component={Groups} />
        <Route path="/dead-letters" component={DeadLetters} />
        <Route path="/dead-letters/:name">{({ name }) => <DeadLetterTopic key={name} name={name} />}</Route>
        <Route path="/reassignments" component={Reassignments} />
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

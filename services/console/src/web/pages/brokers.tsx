import { api, useLive } from '../api.js';
import { BrokerTable } from '../components/broker-table.js';
import { Card, Page } from '../components/page.js';
import { Loaded } from '../components/states.js';
import { formatCount } from '../format.js';

export function Brokers() {
  const cluster = useLive(['cluster'], () => api.cluster.$get());
  return (
    <Page title="Brokers">
      <Loaded query={cluster}>
        {({ brokers }) => (
          <Card title={formatCount(brokers.length, 'broker')}>
            <BrokerTable brokers={brokers} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}

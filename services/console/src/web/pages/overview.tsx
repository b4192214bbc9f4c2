import { api, useLive } from '../api.js';
import { Page, Stat, Stats } from '../components/page.js';
import { Loaded } from '../components/states.js';

export function Overview() {
  const cluster = useLive(['cluster'], () => api.cluster.$get());
  return (
    <Page title="Overview">
      <Loaded query={cluster}>
        {({ topicCount }) => (
          <Stats>
            <Stat label="Topics" value={topicCount} />
          </Stats>
        )}
      </Loaded>
    </Page>
  );
}

const { Producer } = require('tailrace');
const { startCluster } = require('tailrace/embedded');

startCluster({ topics: ['orders'] }).then(async (cluster) => {
  const producer = new Producer({ brokers: cluster.brokers });
  console.log(JSON.stringify(await producer.send({ topic: 'orders', value: 'paid' })));
  await producer.close();
  await cluster.close();
});

// Does what Docker's proxy does for published ports. Its argument is a JSON list of { listen, connect }.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

for (const route of JSON.parse(process.argv[2])) {
  // A connection to a stopped container just closes.
  createServer((client) => pipeline(client, connect(route.connect), client, () => {})).listen(route.listen);
}

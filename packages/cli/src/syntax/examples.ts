import type { Command } from 'commander';

/** Lines of a shell, by the words of their command. A test parses each. */
const EXAMPLES: Record<string, string[]> = {
  tailrace: [
    'tailrace dev',
    'echo hello | tailrace produce greetings',
    'tailrace consume greetings --until-end',
    'tailrace topic create --help',
  ],
  dev: ['tailrace dev', 'tailrace dev --size 3 --data /tmp/three-brokers'],
  controller: [
    'tailrace controller --etcd http://127.0.0.1:2379',
    'tailrace controller --etcd http://127.0.0.1:2379 --default-replicas 1',
  ],
  broker: [
    'tailrace broker --id 1 --controllers 127.0.0.1:9190 --data /var/lib/tailrace',
    'tailrace broker --id 2 --controllers 127.0.0.1:9190 --data broker-2 --port 9192 --shards 2',
  ],
  console: ['tailrace console', 'tailrace console --brokers b1.example.com:9092 --tls-ca secrets/ca.crt'],
  'topic create': [
    'tailrace topic create orders --partitions 16 --config retention.ms=7d',
    'tailrace topic create accounts --config cleanup.policy=compact --if-not-exists',
  ],
  'topic list': ['tailrace topic list', 'tailrace topic list --brokers b1:9092,b2:9092 --json'],
  'topic describe': ['tailrace topic describe orders'],
  'topic alter': [
    'tailrace topic alter orders --config retention.bytes=10GiB --reset retention.ms',
    'tailrace topic alter orders --partitions 32 --replicas 2',
  ],
  'topic offsets': [
    'tailrace topic offsets orders',
    'tailrace topic offsets orders --partition 3 --time 15m',
  ],
  'topic delete-records': ['tailrace topic delete-records orders 0 --before 1200'],
  'topic reassign': ['tailrace topic reassign orders 0 3,1  # to brokers 3 and 1, led by 3'],
  'topic delete': ['tailrace topic delete orders'],
  produce: [
    'echo hello | tailrace produce greetings',
    "tailrace produce orders orders.tsv --key-separator '\\t'",
    'tailrace produce orders import.txt --transactional-id import  # all of it or none',
    'tailrace consume orders --until-end --json | tailrace produce orders-copy --json',
  ],
  consume: [
    'tailrace consume orders --until-end > orders.txt',
    'tailrace consume orders --from latest --json  # whole records, as they arrive',
    'tailrace consume orders --from 15m --key-separator =',
    'tailrace consume orders --group audit --max 100  # the next 100 each time',
  ],
  bench: ['tailrace bench', 'tailrace bench --record-size 1KiB --volume 4GiB --compression none --json'],
  'group list': ['tailrace group list'],
  'group describe': ['tailrace group describe billing'],
  'group reset': [
    'tailrace group reset billing --to 2h  # only shows what would change',
    'tailrace group reset billing --topic orders --partition 3 --to 1201 --execute',
  ],
  'group delete': ['tailrace group delete billing'],
  'group replay': [
    'tailrace group replay orders.dead --to orders',
    'tailrace group replay dead --to orders --source-topic orders --start-over',
  ],
  'txn list': ['tailrace txn list --unfinished'],
  'txn describe': ['tailrace txn describe billing-1'],
  'txn partitions': ['tailrace txn partitions orders'],
  'txn abort': [
    'tailrace txn abort billing-1  # as its timeout would',
    'tailrace txn abort --topic orders --partition 3  # only those that hang there',
  ],
  'cluster status': [
    'tailrace cluster status',
    'tailrace cluster status --check > /dev/null && echo healthy',
  ],
  'cluster watch': ['tailrace cluster watch', 'tailrace cluster watch --json >> changes.jsonl'],
  'cluster rebalance': ['tailrace cluster rebalance', 'tailrace cluster rebalance --detach'],
  'cluster drain': ['tailrace cluster drain 3', 'tailrace cluster drain 3 --undo'],
  'cluster moves': ['tailrace cluster moves', 'tailrace cluster moves orders --wait'],
  'cluster cancel': ['tailrace cluster cancel orders 0'],
  'cluster remove': ['tailrace cluster remove 3'],
  'cluster elect': [
    'tailrace cluster elect orders 0  # only shows the replicas',
    'tailrace cluster elect orders 0 --leader 2 --accept-data-loss',
  ],
  'cluster recover': ['tailrace cluster recover --admin 127.0.0.1:9190'],
  'security init': ['tailrace security init secrets --hosts b1.example.com,b2.example.com'],
  'security issue': [
    'tailrace security issue secrets billing --days 90',
    'tailrace security issue secrets --service --hosts b3.example.com',
  ],
  'log verify': ['tailrace log verify /var/lib/tailrace', 'tailrace log verify .tailrace/broker-1 --json'],
  'log dump': ['tailrace log dump .tailrace/broker-1 --topic orders --records | less'],
  'log repair': [
    'tailrace log repair /var/lib/tailrace',
    'tailrace log repair /var/lib/tailrace --topic orders --partition 3 --accept-data-loss',
  ],
  'user create': [
    'tailrace user create billing > billing.password',
    'tailrace user create ci --certificate-only',
  ],
  'user list': ['tailrace user list --tls-ca ca.crt --user admin --password-file admin.password'],
  'user passwd': [
    'tailrace user passwd billing > new.password',
    'tailrace user passwd billing --new-password-file chosen.password',
  ],
  'user delete': ['tailrace user delete billing'],
  'acl add': [
    'tailrace acl add billing --consumer --topic orders --group billing',
    'tailrace acl add billing --producer --topic invoices. --transactional-id billing- --prefix',
    "tailrace acl add '*' --deny --operation read,write --topic payroll",
    'tailrace acl add ops --operation alter --cluster',
  ],
  'acl remove': [
    'tailrace acl remove billing --consumer --topic orders',
    'tailrace acl remove billing --all',
  ],
  'acl list': ['tailrace acl list', 'tailrace acl list billing --topic orders'],
  'quota set': [
    'tailrace quota set --for-user billing --in 10MiB --out none',
    "tailrace quota set --for-client '*' --out 50MiB",
  ],
  'quota remove': ['tailrace quota remove --for-user billing'],
  'quota list': ['tailrace quota list'],
  'health broker': ['tailrace health broker --port 9092'],
  'health controller': ['tailrace health controller --host c1.example.com'],
  'health console': ['tailrace health console --port 9080'],
  completion: [
    'source <(tailrace completion bash)  # in ~/.bashrc',
    'source <(tailrace completion zsh)  # in ~/.zshrc, after compinit',
    'tailrace completion fish > ~/.config/fish/completions/tailrace.fish',
  ],
};

/** Ends every command's help with its examples. */
export function addExamples(program: Command): void {
  program.addHelpText('afterAll', ({ command }) => ['\nExamples:', ...examplesOf(command)].join('\n  '));
}

/** A command that only holds others shows the first example of each. */
function examplesOf(command: Command): string[] {
  const words = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  return EXAMPLES[words] ?? command.commands.flatMap((each) => examplesOf(each).slice(0, 1));
}

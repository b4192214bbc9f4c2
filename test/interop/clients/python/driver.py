"""confluent-kafka, behind the protocol of ../driver.ts. Its argument is the brokers."""

import json
import sys
from base64 import b64decode, b64encode
from functools import partial
from threading import Event, Lock, Thread

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

SETTINGS = {"bootstrap.servers": sys.argv[1]}
given = {}
producers = {}
transactional = {}
members = {}
lock = Lock()


def emit(**line):
    with lock:
        print(json.dumps(line), flush=True)


def decode(text):
    return None if text is None else b64decode(text)


def encode(data):
    return None if data is None else b64encode(data).decode()


def settings(more):
    return SETTINGS | given | {name: value for name, value in more.items() if value is not None}


def configure(settings):
    global given
    given = settings
    producers.clear()


def raise_if_refused(error):
    """A send would go on signing in until its time is up. Only this callback hears why."""
    if error.code() == KafkaError._AUTHENTICATION:
        raise KafkaException(error)


def plain_producer(compression):
    with lock:
        if compression not in producers:
            producers[compression] = Producer(settings({"compression.type": compression, "error_cb": raise_if_refused}))
        return producers[compression]


def transactional_producer(transactional_id, timeout_ms=None):
    producer = Producer(settings({"transactional.id": transactional_id, "transaction.timeout.ms": timeout_ms}))
    producer.init_transactions()
    return producer


def subscribe(group, topic, more):
    consumer = Consumer(settings({"group.id": group, "auto.offset.reset": "earliest"} | more))
    consumer.subscribe([topic])
    return consumer


def produce(topic, records, compression=None, producer=None):
    producer = transactional[producer] if producer else plain_producer(compression)
    errors = {}

    def delivered(index, error, _message):
        errors[index] = None if error is None else str(error)

    for index, record in enumerate(records):
        producer.produce(
            topic,
            key=decode(record["key"]),
            value=decode(record["value"]),
            headers=[(header["key"], decode(header["value"])) for header in record["headers"]],
            on_delivery=partial(delivered, index),
            **{name: record[name] for name in ("partition", "timestamp") if name in record},
        )
    while len(errors) < len(records):
        producer.poll(0.05)
    return [errors[index] for index in range(len(records))]


def begin(producer, transactionalId, timeoutMs=None):
    if producer not in transactional:
        transactional[producer] = transactional_producer(transactionalId, timeoutMs)
    transactional[producer].begin_transaction()


def end(producer, commit):
    if commit:
        producer.commit_transaction()
    else:
        producer.abort_transaction()


def relay(transactionalId, group, topic, to, count, commit):
    producer = transactional_producer(transactionalId)
    consumer = subscribe(group, topic, {"enable.auto.commit": False})
    producer.begin_transaction()
    for message in consumer.consume(count):
        producer.produce(to, key=message.key(), value=message.value())
    producer.flush()
    producer.send_offsets_to_transaction(consumer.position(consumer.assignment()), consumer.consumer_group_metadata())
    end(producer, commit)
    consumer.close()


def consume(member, consumer, leaving):
    while not leaving.is_set():
        message = consumer.poll(0.2)
        if message is None:
            continue
        if message.error():
            emit(member=member, error=str(message.error()))
            continue
        record = {
            "partition": message.partition(),
            "offset": message.offset(),
            "timestamp": message.timestamp()[1],
            "key": encode(message.key()),
            "value": encode(message.value()),
            "headers": [{"key": key, "value": encode(value)} for key, value in message.headers() or []],
        }
        emit(member=member, record=record)
    consumer.close()


def join(member, group, topic, isolation=None):
    consumer = subscribe(group, topic, {"isolation.level": isolation and f"read_{isolation}"})
    leaving = Event()
    thread = Thread(target=consume, args=(member, consumer, leaving))
    members[member] = (thread, leaving)
    thread.start()


def leave(member):
    thread, leaving = members.pop(member)
    leaving.set()
    thread.join()


def with_admin(call):
    """Gives each call a new client. An idle one would keep to a dead controller until its next metadata refresh."""
    return lambda **arguments: call(AdminClient(SETTINGS), **arguments)


@with_admin
def create_topic(admin, topic, partitions, replicas):
    admin.create_topics([NewTopic(topic, partitions, replicas)])[topic].result()


@with_admin
def grow_topic(admin, topic, partitions):
    admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()


OPERATIONS = {
    "configure": configure,
    "produce": produce,
    "begin": begin,
    "end": lambda producer, commit: end(transactional[producer], commit),
    "relay": relay,
    "join": join,
    "leave": leave,
    "createTopic": create_topic,
    "growTopic": grow_topic,
    "deleteTopic": with_admin(lambda admin, topic: admin.delete_topics([topic])[topic].result()),
    "listTopics": with_admin(lambda admin: list(admin.list_topics().topics)),
    "countPartitions": with_admin(lambda admin, topic: len(admin.list_topics().topics[topic].partitions)),
}


def answer(id, op, **arguments):
    try:
        emit(id=id, result=OPERATIONS[op](**arguments))
    except Exception as error:
        emit(id=id, error=repr(error))


for line in sys.stdin:
    Thread(target=answer, kwargs=json.loads(line)).start()

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's own client, behind the protocol of ../driver.ts. Arguments: the group protocol, and the brokers. */
public class Driver {
  record Header(String key, byte[] value) {}

  record Message(Integer partition, Long offset, Long timestamp, byte[] key, byte[] value, List<Header> headers) {}

  record Request(
      int id, String op, String topic, int partitions, short replicas, String compression,
      List<Message> records, String group, String member, String isolation,
      String producer, String transactionalId, Integer timeoutMs, boolean commit, String to, int count,
      Map<String, Object> settings) {}

  record Member(KafkaConsumer<byte[], byte[]> consumer, Thread thread) {}

  private static final ObjectMapper JSON = new ObjectMapper();

  private final String groupProtocol;
  private final String brokers;
  private volatile Map<String, Object> given = Map.of();
  private Admin admin;
  private final Map<String, KafkaProducer<byte[], byte[]>> producers = new ConcurrentHashMap<>();
  private final Map<String, KafkaProducer<byte[], byte[]>> transactional = new ConcurrentHashMap<>();
  private final Map<String, Member> members = new ConcurrentHashMap<>();

  Driver(String groupProtocol, String brokers) {
    this.groupProtocol = groupProtocol;
    this.brokers = brokers;
  }

  public static void main(String[] args) throws IOException {
    var driver = new Driver(args[0], args[1]);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      var request = JSON.readValue(line, Request.class);
      new Thread(() -> driver.answer(request)).start();
    }
  }

  private static void emit(Map<String, Object> line) {
    try {
      System.out.writeBytes((JSON.writeValueAsString(line) + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private Map<String, Object> settings() {
    var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", brokers));
    settings.putAll(given);
    return settings;
  }

  private synchronized Admin admin() {
    if (admin == null) admin = Admin.create(settings());
    return admin;
  }

  private Void configure(Request request) {
    given = request.settings;
    producers.values().forEach(KafkaProducer::close);
    producers.clear();
    return null;
  }

  private void answer(Request request) {
    try {
      var result = perform(request);
      emit(result == null ? Map.of("id", request.id) : Map.of("id", request.id, "result", result));
    } catch (Exception error) {
      emit(Map.of("id", request.id, "error", error.toString()));
    }
  }

  private Object perform(Request request) throws Exception {
    var topic = request.topic;
    return switch (request.op) {
      case "configure" -> configure(request);
      case "produce" -> produce(request);
      case "begin" -> begin(request);
      case "end" -> end(transactional.get(request.producer), request.commit);
      case "relay" -> relay(request);
      case "join" -> join(request);
      case "leave" -> leave(members.remove(request.member));
      case "createTopic" ->
          admin().createTopics(List.of(new NewTopic(topic, request.partitions, request.replicas))).all().get();
      case "growTopic" ->
          admin().createPartitions(Map.of(topic, NewPartitions.increaseTo(request.partitions))).all().get();
      case "deleteTopic" -> admin().deleteTopics(List.of(topic)).all().get();
      case "listTopics" -> admin().listTopics().names().get();
      case "countPartitions" ->
          admin().describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().size();
      default -> throw new IllegalArgumentException(request.op);
    };
  }

  private KafkaProducer<byte[], byte[]> newProducer(Request request) {
    var settings = settings();
    if (request.compression != null) settings.put("compression.type", request.compression);
    if (request.transactionalId != null) settings.put("transactional.id", request.transactionalId);
    if (request.timeoutMs != null) settings.put("transaction.timeout.ms", request.timeoutMs);
    var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    if (request.transactionalId != null) producer.initTransactions();
    return producer;
  }

  private KafkaConsumer<byte[], byte[]> newConsumer(Request request, Map<String, Object> more) {
    var settings = settings();
    settings.put("group.id", request.group);
    settings.put("group.protocol", groupProtocol);
    settings.put("auto.offset.reset", "earliest");
    if (request.isolation != null) settings.put("isolation.level", "read_" + request.isolation);
    settings.putAll(more);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private List<String> produce(Request request) throws InterruptedException {
    var producer = request.producer != null
        ? transactional.get(request.producer)
        : producers.computeIfAbsent(String.valueOf(request.compression), unused -> newProducer(request));
    var sends = new ArrayList<Future<?>>();
    for (var each : request.records) {
      var record = new ProducerRecord<>(request.topic, each.partition, each.timestamp, each.key, each.value);
      for (var header : each.headers) record.headers().add(header.key, header.value);
      sends.add(producer.send(record));
    }
    var errors = new ArrayList<String>();
    for (var send : sends) {
      try {
        send.get();
        errors.add(null);
      } catch (ExecutionException error) {
        errors.add(error.getMessage());
      }
    }
    return errors;
  }

  private Void begin(Request request) {
    if (!transactional.containsKey(request.producer)) transactional.put(request.producer, newProducer(request));
    transactional.get(request.producer).beginTransaction();
    return null;
  }

  private Void end(KafkaProducer<byte[], byte[]> producer, boolean commit) {
    if (commit) producer.commitTransaction();
    else producer.abortTransaction();
    return null;
  }

  private Void relay(Request request) {
    try (var producer = newProducer(request);
        var consumer = newConsumer(request, Map.of("enable.auto.commit", false))) {
      consumer.subscribe(List.of(request.topic));
      producer.beginTransaction();
      var offsets = new HashMap<TopicPartition, OffsetAndMetadata>();
      for (int count = 0; count < request.count; ) {
        var records = consumer.poll(Duration.ofSeconds(1));
        for (var each : records) producer.send(new ProducerRecord<>(request.to, each.key(), each.value()));
        offsets.putAll(records.nextOffsets());
        count += records.count();
      }
      producer.flush();
      producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
      return end(producer, request.commit);
    }
  }

  private Void join(Request request) {
    var consumer = newConsumer(request, Map.of());
    var thread = new Thread(() -> consume(consumer, request));
    members.put(request.member, new Member(consumer, thread));
    thread.start();
    return null;
  }

  private void consume(KafkaConsumer<byte[], byte[]> consumer, Request request) {
    try (consumer) {
      consumer.subscribe(List.of(request.topic));
      while (true) {
        for (var each : consumer.poll(Duration.ofSeconds(1))) {
          var headers = Arrays.stream(each.headers().toArray()).map(h -> new Header(h.key(), h.value())).toList();
          var record = new Message(each.partition(), each.offset(), each.timestamp(), each.key(), each.value(), headers);
          emit(Map.of("member", request.member, "record", record));
        }
      }
    } catch (WakeupException toldToLeave) {
      // Closing has committed.
    } catch (RuntimeException error) {
      emit(Map.of("member", request.member, "error", error.toString()));
    }
  }

  private Void leave(Member member) throws InterruptedException {
    member.consumer.wakeup();
    member.thread.join();
    return null;
  }
}

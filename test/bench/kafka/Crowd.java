import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Many clients in one process, each with one call in flight. The Java twin of src/drivers/tailrace-crowd.ts. */
final class Crowd {
  /** Spares each client its metrics' upkeep. */
  static final Map<String, Object> UNWATCHED = Map.of("metric.reporters", "", "enable.metrics.push", false);

  /** Starts a client's steps, which go on while `more` says so. */
  private interface Member {
    CompletableFuture<Void> repeat(Supplier<Boolean> more);
  }

  private final Executor threads = Executors.newCachedThreadPool();
  private final List<Member> members = new ArrayList<>();
  private final List<KafkaProducer<?, ?>> producers = new ArrayList<>();
  private final List<Supplier<Long>> commits = new ArrayList<>();
  private final AtomicLong sent = new AtomicLong();

  void gatherProducers(Map<String, Object> settings, String topic, Payload payload, int size) {
    settings.putAll(UNWATCHED);
    settings.put("linger.ms", 0);
    while (members.size() < size) {
      var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
      producers.add(producer);
      members.add(
          more -> {
            var done = new CompletableFuture<Void>();
            // The first send may block for the topic's metadata.
            threads.execute(() -> sendNext(producer, topic, payload, more, done));
            return done;
          });
    }
  }

  /** From the callback, so that no second thread has to wake for each record. */
  private void sendNext(
      KafkaProducer<byte[], byte[]> producer,
      String topic,
      Payload payload,
      Supplier<Boolean> more,
      CompletableFuture<Void> done) {
    int index = (int) (sent.getAndIncrement() % payload.keys().length);
    producer.send(
        new ProducerRecord<>(topic, payload.keys()[index], payload.values()[index]),
        (metadata, error) -> {
          if (error != null) done.completeExceptionally(error);
          else if (more.get()) sendNext(producer, topic, payload, more, done);
          else done.complete(null);
        });
  }

  void closeProducers() {
    producers.forEach(KafkaProducer::close);
    producers.clear();
    members.clear();
  }

  /** They commit without joining their groups, which spares them heartbeats and fetches. */
  void gatherGroups(Map<String, Object> settings, String topic, int size) {
    var partition = new TopicPartition(topic, 0);
    settings.putAll(UNWATCHED);
    settings.put("enable.auto.commit", false);
    while (members.size() < size) {
      settings.put("group.id", "group-" + members.size());
      var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
      var offset = new AtomicLong();
      Runnable commit = () -> consumer.commitSync(Map.of(partition, new OffsetAndMetadata(offset.incrementAndGet())));
      members.add(more -> CompletableFuture.runAsync(() -> repeat(commit, more), threads));
      commits.add(() -> consumer.committed(Set.of(partition)).get(partition).offset());
    }
  }

  private static void repeat(Runnable step, Supplier<Boolean> more) {
    do step.run();
    while (more.get());
  }

  Map<String, Object> drive(double seconds) {
    var steps = new AtomicLong();
    long start = System.nanoTime();
    Supplier<Boolean> countAndGoOn =
        () -> {
          steps.incrementAndGet();
          return Driver.secondsSince(start) < seconds;
        };
    members.stream().map(member -> member.repeat(countAndGoOn)).toList().forEach(CompletableFuture::join);
    return Map.of("records", steps.get(), "seconds", Driver.secondsSince(start));
  }

  Map<String, Object> consumeTogether(Map<String, Object> settings, String topic, String depth, int size) {
    long start = System.nanoTime();
    Supplier<Map<String, Object>> read = () -> new Reader(depth).read(settings, topic);
    var reads = Stream.generate(() -> CompletableFuture.supplyAsync(read, threads)).limit(size).toList();
    var tallies = reads.stream().map(CompletableFuture::join).toList();
    long records = tallies.stream().mapToLong(tally -> (Long) tally.get("records")).sum();
    return Map.of("tallies", tallies, "records", records, "seconds", Driver.secondsSince(start));
  }

  Map<String, Object> sumCommits() {
    return Map.of("sum", commits.stream().mapToLong(Supplier::get).sum());
  }
}

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Producers that each commit one small transaction after another. The Java twin of src/drivers/tailrace-transactor.ts. */
final class Transactor implements Source {
  private final List<KafkaProducer<byte[], byte[]>> producers = new ArrayList<>();
  private final AtomicLong taken = new AtomicLong();
  private final String topic;
  private final Payload payload;
  private final int size;

  Transactor(Map<String, Object> settings, String topic, Payload payload) {
    this.topic = topic;
    this.payload = payload;
    this.size = Integer.parseInt((String) settings.remove("transactionRecords"));
    int count = Integer.parseInt((String) settings.remove("producers"));
    settings.putAll(Crowd.UNWATCHED);
    while (producers.size() < count) {
      settings.put("transactional.id", topic + "-" + producers.size());
      var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
      producer.initTransactions();
      producers.add(producer);
    }
  }

  @Override
  public Map<String, Object> produce(long minRecords, double minSeconds) {
    long start = System.nanoTime();
    long before = taken.get();
    var loops = new ArrayList<CompletableFuture<Void>>();
    for (var producer : producers) {
      Runnable loop =
          () -> {
            while (taken.get() - before < minRecords || Driver.secondsSince(start) < minSeconds) commitOne(producer);
          };
      loops.add(CompletableFuture.runAsync(loop, task -> new Thread(task).start()));
    }
    loops.forEach(CompletableFuture::join);
    return Map.of("records", taken.get() - before, "seconds", Driver.secondsSince(start));
  }

  private void commitOne(KafkaProducer<byte[], byte[]> producer) {
    long first = taken.getAndAdd(size);
    producer.beginTransaction();
    for (long record = first; record < first + size; record++) {
      int index = (int) (record % payload.keys().length);
      producer.send(new ProducerRecord<>(topic, payload.keys()[index], payload.values()[index]));
    }
    producer.commitTransaction();
  }

  @Override
  public void close() {
    producers.forEach(KafkaProducer::close);
  }
}

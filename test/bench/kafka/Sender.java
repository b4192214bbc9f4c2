import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One producer that sends a payload's records in a circle. */
final class Sender implements AutoCloseable {
  private static final int RECORDS_PER_CLOCK_CHECK = 1024;

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private final Payload payload;
  private int next;

  /** Counted on the producer's own thread; flush() makes the count visible to the caller. */
  static final class Acknowledgements implements Callback {
    long count;
    volatile Exception failure;

    @Override
    public void onCompletion(RecordMetadata metadata, Exception error) {
      if (error == null) count++;
      else failure = error;
    }
  }

  Sender(Map<String, Object> settings, String topic, Payload payload) {
    this.producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    this.topic = topic;
    this.payload = payload;
  }

  Map<String, Object> produce(long minRecords, double minSeconds) throws Exception {
    var acknowledgements = new Acknowledgements();
    int step = Math.min(RECORDS_PER_CLOCK_CHECK, payload.keys().length);
    long start = System.nanoTime();
    for (long sent = 0; sent < minRecords || Driver.secondsSince(start) < minSeconds; sent += step) {
      send(step, acknowledgements);
      if (acknowledgements.failure != null) break;
    }
    producer.flush();
    if (acknowledgements.failure != null) throw acknowledgements.failure;
    return Map.of("records", acknowledgements.count, "seconds", Driver.secondsSince(start));
  }

  private void send(int count, Callback callback) {
    for (int i = 0; i < count; i++) {
      producer.send(new ProducerRecord<>(topic, payload.keys()[next], payload.values()[next]), callback);
      if (++next == payload.keys().length) next = 0;
    }
  }

  @Override
  public void close() {
    producer.close();
  }
}
